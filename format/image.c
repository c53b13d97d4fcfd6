#include "format/checksum.h"
#include "format/profile.h"

#include <string.h>

uint64_t image_checksum(const struct image_header *image)
{
    XXH3_state_t state;
    XXH3_INITSTATE(&state);
    XXH3_64bits_reset(&state);
    XXH3_64bits_update(&state, image + 1, image->used - sizeof *image);
    return image_finish_checksum(&state, *image);
}

const char *image_check_header(const void *bytes, size_t size)
{
    const struct image_header *header = bytes;
    if (size == 0)
        return "is empty";
    if (memcmp(bytes, IMAGE_MAGIC, size < sizeof header->magic ? size : sizeof header->magic) != 0)
        return IMAGE_FOREIGN;
    if (size >= offsetof(struct image_header, header_size) && header->version > IMAGE_VERSION)
        return IMAGE_TOO_NEW;
    if (size < sizeof *header)
        return "is cut short";
    if (header->version == 0 || header->header_size != sizeof *header || header->used < sizeof *header ||
        header->used % 8 || header->ending > IMAGE_VANISHED || !memchr(header->host, 0, sizeof header->host))
        return "has a garbled header";
    if (header->identity.rank > IMAGE_MAX_RANK || header->identity.world_size > IMAGE_MAX_RANK + 1)
        return "has a rank past the limit of 16,777,215";
    return NULL;
}
