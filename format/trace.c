#include "format/trace.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t trace_chunk_checksum(const struct trace_chunk *chunk)
{
    return XXH3_64bits(&chunk->magic, sizeof *chunk - sizeof chunk->checksum + chunk->size) | 1;
}

static const void *find_record(const struct profile *profile, uint32_t kind, size_t size)
{
    for (uint32_t i = 0; i < profile->record_count; i++)
        if (profile->records[i]->kind == kind && profile->records[i]->size >= size)
            return profile->records[i];
    return NULL;
}

const struct trace_status *trace_find_status(const struct profile *profile)
{
    return find_record(profile, IMAGE_TRACE_STATUS, sizeof(struct trace_status));
}

const struct trace_window *trace_find_window(const struct profile *profile)
{
    return find_record(profile, IMAGE_TRACE_WINDOW, sizeof(struct trace_window));
}

uint64_t trace_edge_ticks(uint64_t edge, struct image_clock start, struct image_clock later)
{
    uint64_t age = (uint64_t)later.monotonic_ns - (uint64_t)start.monotonic_ns;
    double ticks = (double)edge * (double)(later.ticks - start.ticks) / (double)(age ? age : 1);
    return edge != TRACE_NEVER && ticks < 0x1p62 ? start.ticks + (uint64_t)(int64_t)ticks : TRACE_NEVER;
}
