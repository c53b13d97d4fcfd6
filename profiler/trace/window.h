/* The stretch of the process's life to which --delay and --duration limit its trace. */
#ifndef TARRY_PROFILER_TRACE_WINDOW_H
#define TARRY_PROFILER_TRACE_WINDOW_H

#include "format/trace.h"
#include "rts/rts.h"

static inline bool window_is_set(void)
{
    return rts_settings.trace_delay || rts_settings.trace_duration;
}

struct trace_window window_record(void);

/* In ticks. An edge that is yet to come is a guess, since the clock's rate is known only from the past. */
struct window_edges {
    uint64_t from, until, now;
};
struct window_edges window_edges(void);

/* When to ask again about an edge: in time even if the guess is far off. */
static inline uint64_t window_due(uint64_t edge, uint64_t now)
{
    return edge <= now || edge == TRACE_NEVER ? edge : now + (edge - now) / 2;
}

#endif
