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

/* Defines a function, all on one line, that computes for `ms` milliseconds. It seldom reads the clock:
 * that invites the scheduler to switch between its ticks, and only ticks bring samples. */
#define BURNER(name)                                                                   \
    __attribute__((noinline)) void name(double ms)                                     \
    {                                                                                  \
        double start = cpu_ms(), spent = 0;                                            \
        for (long done = 0, turns = 100000; spent < ms;) {                             \
            for (volatile long i = 0; i < turns; i = i + 1)                            \
                continue;                                                              \
            done += turns;                                                             \
            spent = cpu_ms() - start;                                                  \
            double next = (ms - spent) / 2 < 4 * spent ? (ms - spent) / 2 : 4 * spent; \
            turns = 100000 + (long)(next / spent * (double)done);                      \
        }                                                                              \
    }                                                                                  \
    void name(double ms)

#endif
