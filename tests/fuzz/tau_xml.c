/* TAU's tauprofile.xml. */
#include "tests/fuzz/commands.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size && data[0] == '<')
        use_as_file(data, size);
    return 0;
}
