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

/* With a count, the run is little else than that many calls. */
int main(int argc, char **argv)
{
    long count = argc > 1 ? atol(argv[1]) : 0;
    if (count)
        printf("cost\thot function\t%.3f\t%.3f\n",
               nanoseconds_each(call_instrumented, count) - nanoseconds_each(call_bare, 1000000),
               nanoseconds_each(floor_loop, 1000000));
    else
        measure("hot function", call_instrumented, call_bare, 50000);
    return 0;
}
