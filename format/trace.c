#include "format/trace.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t trace_chunk_checksum(const struct trace_chunk *chunk)
{
    return XXH3_64bits(&chunk->magic, sizeof *chunk - sizeof chunk->checksum + chunk->size) | 1;
}
