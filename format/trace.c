#include "format/trace.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t trace_chunk_checksum(const struct trace_chunk *chunk)
{
    return XXH3_64bits(&chunk->magic, sizeof *chunk - sizeof chunk->checksum + chunk->size) | 1;
}

const struct trace_status *trace_find_status(const struct profile *profile)
{
    for (uint32_t i = 0; i < profile->record_count; i++) {
        const struct image_record *record = profile->records[i];
        if (record->kind == IMAGE_TRACE_STATUS && record->size >= sizeof(struct trace_status))
            return (const struct trace_status *)record;
    }
    return NULL;
}
