/* TAU's profile.N.C.T. */
#include "tests/fuzz/commands.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    with_run_in(data, size, use_run);
    return 0;
}
