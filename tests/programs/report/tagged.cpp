// Regions of each kind, owner and back end, with failures, exceptions and skipped calls.
#include <stdexcept>
#include <tarry.h>
#include <unistd.h>

static int attempt(int number)
{
    if (number == 4)
        throw std::runtime_error("four");
    return number < 2 ? -1 : 0;
}

static void inner_kernel()
{
    TARRY_REGION("inner_kernel", TARRY_KIND_FUNCTION, "GPU");
    usleep(20000);
}

static void filter()
{
    TARRY_REGION("filter", TARRY_KIND_WRAPPER | TARRY_IN_LIBRARY, "GPU");
    inner_kernel();
}

static void quiet()
{
    TARRY_REGION("quiet", TARRY_KIND_BLOCK | TARRY_SKIP_NESTED, nullptr);
    for (int i = 0; i < 3; i++) {
        TARRY_BLOCK("hidden");
    }
    usleep(20000);
}

int main()
{
    TARRY_BLOCK("frame");
    TARRY_MARKER("begun");
    filter();
    quiet();
    for (int number = 0; number < 5; number++) {
        try {
            TARRY_CALL(attempt(number), TARRY_RESULT < 0);
        } catch (const std::runtime_error &) {
        }
    }
}
