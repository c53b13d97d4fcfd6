/* TAU's tauprofile.xml. */
#include "tests/fuzz/commands.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size && data[0] == '<')
        with_run_in(data, size, use_run);
    return 0;
}
