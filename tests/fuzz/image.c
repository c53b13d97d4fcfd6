/* Native profiles, without the checksum that would stop every mutation at the door. */
#include "tests/fuzz/commands.h"

#include "reader/support/copy.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree struct image_header *image = copy_bytes(data, size);
    if (size >= sizeof *image) {
        memcpy(image->magic, IMAGE_MAGIC, sizeof image->magic);
        image->checksum = 0;
        image->used = MIN(image->used, size / 8 * 8);
    }
    with_run_in(image, size, use_run);
    return 0;
}
