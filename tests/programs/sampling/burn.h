/* Work that takes a known CPU time, however busy the machine is. */
#ifndef BURN_H
#define BURN_H

#include <time.h>

static __attribute__((unused)) double cpu_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* Defines a function, all on one line, that computes for `ms` milliseconds. */
#define BURNER(name)                                        \
    __attribute__((noinline)) void name(double ms)          \
    {                                                       \
        for (double end = cpu_ms() + ms; cpu_ms() < end;)   \
            for (volatile int i = 0; i < 100000; i = i + 1) \
                continue;                                   \
    }                                                       \
    void name(double ms)

#endif
