/* Spends 240 ms in `heavy` and 120 ms in `light`, under timers if it is linked with Tarry. */
#include "burn.h"

#ifdef PROFILING_ON
#include <tarry.h>
#else
#define TARRY_SCOPE(name)
#endif

BURNER(heavy);
BURNER(light);

static __attribute__((noinline)) void first_caller(void)
{
    TARRY_SCOPE("solve");
    heavy(160);
    __asm__ volatile("");
}

static __attribute__((noinline)) void second_caller(void)
{
    TARRY_SCOPE("check");
    heavy(80);
    light(120);
    __asm__ volatile("");
}

int main(void)
{
    first_caller();
    second_caller();
    return 0;
}
