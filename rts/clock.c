#include "rts/clock.h"

#include "rts/files.h"

#include <string.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

bool rts_clock_is_counter;
static struct image_clock origin;

uint64_t rts_monotonic_ns(void)
{
    return (uint64_t)clock_nanoseconds(CLOCK_MONOTONIC);
}

/* The kernel uses the counter only after checking that it is steady, and the same on all cores. */
static bool counter_is_invariant(void)
{
#if defined(__x86_64__)
    char source[32];
    unsigned a, b, c, d;
    rts_read_text("/sys/devices/system/clocksource/clocksource0/current_clocksource", source, sizeof source);
    return strcmp(source, "tsc\n") == 0 && __get_cpuid(0x80000007, &a, &b, &c, &d) && d & 1 << 8;
#elif defined(__aarch64__)
    return true;
#else
    return false;
#endif
}

void rts_clock_start(void)
{
    if (!origin.ticks)
        rts_clock_is_counter = counter_is_invariant();
    origin = rts_clock_read();
}

struct image_clock rts_clock_origin(void)
{
    return origin;
}

int64_t rts_age_ns(void)
{
    return clock_nanoseconds(CLOCK_MONOTONIC) - origin.monotonic_ns;
}

struct image_clock rts_clock_read(void)
{
    return clock_read(rts_clock_is_counter);
}

double rts_ticks_per_microsecond(void)
{
    struct image_clock now = rts_clock_read();
    return 1e3 * (double)(now.ticks - origin.ticks) / (double)(now.monotonic_ns - origin.monotonic_ns);
}

uint32_t rts_clock_cost(void)
{
    enum { READS = 16 };
    uint64_t least = UINT64_MAX;
    for (int trial = 0; trial < 4; trial++) {
        uint64_t first = rts_ticks(), last = first;
        for (int i = 0; i < READS; i++)
            last = rts_ticks();
        least = last - first < least ? last - first : least;
    }
    return (uint32_t)(least / READS);
}
