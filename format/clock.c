#include "format/clock.h"

/* Keeps the tightest of a few brackets, since an interrupt may fall into one. */
struct image_clock clock_read(bool is_counter)
{
    struct image_clock clock = {0};
    uint64_t tightest = UINT64_MAX;
    for (int i = 0; i < (is_counter ? 5 : 1); i++) {
        uint64_t before = clock_counter();
        int64_t monotonic = clock_nanoseconds(CLOCK_MONOTONIC);
        uint64_t width = clock_counter() - before;
        if (width <= tightest) {
            tightest = width;
            clock.ticks = is_counter ? before + width / 2 : (uint64_t)monotonic;
            clock.monotonic_ns = monotonic;
        }
    }
    clock.realtime_ns =
        clock_nanoseconds(CLOCK_REALTIME) - (clock_nanoseconds(CLOCK_MONOTONIC) - clock.monotonic_ns);
    return clock;
}

void clock_beat(struct image_header *header, struct image_clock now)
{
    header->latest[(header->beats + 1) % 2] = now;
    __atomic_store_n(&header->beats, header->beats + 1, __ATOMIC_RELEASE);
}
