/* Ticks: the cycle counter where it is invariant, else CLOCK_MONOTONIC in nanoseconds. All of this is safe
 * in a signal handler. */
#ifndef TARRY_FORMAT_CLOCK_H
#define TARRY_FORMAT_CLOCK_H

#include "format/image.h"

#include <stdbool.h>
#include <time.h>

#define SECOND_NS INT64_C(1000000000)
#define MILLISECOND_NS INT64_C(1000000)

static inline int64_t clock_nanoseconds(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return now.tv_sec * SECOND_NS + now.tv_nsec;
}

static inline struct timespec timespec_of(int64_t nanoseconds)
{
    return (struct timespec){(time_t)(nanoseconds / SECOND_NS), (long)(nanoseconds % SECOND_NS)};
}

static inline uint64_t clock_counter(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    uint64_t ticks;
    __asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#else
    return (uint64_t)clock_nanoseconds(CLOCK_MONOTONIC);
#endif
}

/* One moment on all three clocks. */
struct image_clock clock_read(bool is_counter);
/* Stores a reading in the header. */
void clock_beat(struct image_header *header, struct image_clock now);

#endif
