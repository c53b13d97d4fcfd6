/* Built with -finstrument-functions: the cost of a hot function. */
#include "measure.h"

#define BODY __asm__ volatile("" : : : "memory")

__attribute__((noinline)) static void instrumented(void)
{
    BODY;
}

UNMEASURED __attribute__((noinline)) static void bare(void)
{
    BODY;
}

UNMEASURED static void call_instrumented(long count)
{
    for (long i = 0; i < count; i++)
        instrumented();
}

UNMEASURED static void call_bare(long count)
{
    for (long i = 0; i < count; i++)
        bare();
}

int main(void)
{
    measure("hot function", call_instrumented, call_bare, 50000);
    return 0;
}
