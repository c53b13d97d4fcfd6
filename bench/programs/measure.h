/* Times a loop beside the floor: two reads of the cheapest accurate clock. For C and C++. */
#ifndef MEASURE_H
#define MEASURE_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define UNMEASURED __attribute__((no_instrument_function, unused))

/* Does the work `count` times. */
typedef void measured_loop(long count);

UNMEASURED static void floor_loop(long count)
{
    for (long i = 0; i < count; i++) {
#if defined(__x86_64__)
        __asm__ volatile("rdtsc; rdtsc" : : : "rax", "rdx");
#elif defined(__aarch64__)
        __asm__ volatile("isb; mrs x0, cntvct_el0; isb; mrs x0, cntvct_el0" : : : "x0");
#else
        struct timespec now;
        clock_gettime(CLOCK_MONOTONIC, &now);
        clock_gettime(CLOCK_MONOTONIC, &now);
#endif
    }
}

UNMEASURED static double nanoseconds_each(measured_loop *loop, long count)
{
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    loop(count);
    clock_gettime(CLOCK_MONOTONIC, &end);
    return ((double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec)) /
           (double)count;
}

UNMEASURED static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Prints what `loop` takes beyond `bare`, which may be NULL, and what `yardstick` takes. Each is the
 * median of batches of `count` that take turns, so that all three see the same machine. */
UNMEASURED static void measure_beside(const char *name, measured_loop *loop, measured_loop *bare,
                                      measured_loop *yardstick, long count)
{
    enum { BATCHES = 101 };
    measured_loop *const loops[3] = {loop, bare, yardstick};
    double times[3][BATCHES];
    for (int batch = 0; batch < BATCHES; batch++)
        for (int i = 0; i < 3; i++)
            times[i][batch] = loops[i] ? nanoseconds_each(loops[i], count) : 0;
    for (int i = 0; i < 3; i++)
        qsort(times[i], BATCHES, sizeof(double), compare_doubles);
    printf("cost\t%s\t%.3f\t%.3f\n", name, times[0][BATCHES / 2] - times[1][BATCHES / 2],
           times[2][BATCHES / 2]);
    fflush(stdout);
}

UNMEASURED static void measure(const char *name, measured_loop *loop, measured_loop *bare, long count)
{
    measure_beside(name, loop, bare, floor_loop, count);
}

#endif
