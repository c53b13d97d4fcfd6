#include "profiler/trace/window.h"

#include "rts/clock.h"

struct trace_window window_record(void)
{
    uint64_t delay = (uint64_t)rts_settings.trace_delay, duration = (uint64_t)rts_settings.trace_duration;
    return (struct trace_window){
        .record.kind = IMAGE_TRACE_WINDOW, .from = delay, .until = duration ? delay + duration : TRACE_NEVER};
}

struct window_edges window_edges(void)
{
    struct trace_window window = window_record();
    struct image_clock start = rts_clock_origin(), now = rts_clock_read();
    return (struct window_edges){trace_edge_ticks(window.from, start, now),
                                 trace_edge_ticks(window.until, start, now), now.ticks};
}
