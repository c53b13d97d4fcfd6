/* The checksum that seals an image: see image_header.checksum. */
#ifndef TARRY_FORMAT_CHECKSUM_H
#define TARRY_FORMAT_CHECKSUM_H

#include "format/image.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

/* `state` has taken in the records. Never 0. */
static inline uint64_t image_finish_checksum(XXH3_state_t *state, struct image_header header)
{
    header.checksum = 0;
    XXH3_64bits_update(state, &header, sizeof header);
    return XXH3_64bits_digest(state) | 1;
}

/* Of a whole image in memory. */
uint64_t image_checksum(const struct image_header *image);

#endif
