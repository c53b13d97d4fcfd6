/* Native profiles of one process. */
#include "tests/fuzz/commands.h"

#include "reader/support/copy.h"
#include "tests/fuzz/mend.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *image = copy_bytes(data, size);
    mend_image(image, size);
    with_run_in(image, size, use_run);
    g_free(image);
    return 0;
}
