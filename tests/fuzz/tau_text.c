/* TAU's profile.N.C.T. */
#include "tests/fuzz/commands.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    use_as_file(data, size);
    return 0;
}
