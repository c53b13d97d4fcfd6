/* Three functions that take turns. Built plainly, it prints each one's share of the time, from timing
 * each alone; built with -finstrument-functions, it runs them for about a second. */
#include "measure.h"

#define SPIN(name, steps)                            \
    __attribute__((noinline)) static void name(void) \
    {                                                \
        static volatile double seed = 1;             \
        double x = seed;                             \
        for (int i = 0; i < (steps); i++)            \
            x = x * 0.999 + 0.001;                   \
        seed = x;                                    \
        __asm__ volatile(DRAIN : : : "memory");      \
    }                                                \
    UNMEASURED static void only_##name(long count)   \
    {                                                \
        for (long i = 0; i < count; i++)             \
            name();                                  \
    }

/* Keeps the functions from overlapping in the pipeline, so that each has a time of its own. */
#ifdef __x86_64__
#define DRAIN "mfence; lfence"
#else
#define DRAIN ""
#endif

SPIN(brief, 40)
SPIN(middling, 120)
SPIN(lengthy, 400)

int main(int argc, char **argv)
{
    (void)argv;
    if (argc > 1) {
        measure("brief", only_brief, NULL, 2000);
        measure("middling", only_middling, NULL, 2000);
        measure("lengthy", only_lengthy, NULL, 2000);
        return 0;
    }
    for (long i = 0; i < 1000000; i++) {
        brief();
        middling();
        lengthy();
    }
    return 0;
}
