/* Spans count when they end, on a track of their own. */
#include "adapters/regions/region.h"
#include "profiler/timing.h"

__attribute__((noinline)) static struct thread *make_track(struct thread **track, const char *name)
{
    RTS_LOCKED;
    if (!*track)
        __atomic_store_n(track, profiler_track_create(name), __ATOMIC_RELEASE);
    return *track;
}

void spans_record(struct thread **track, const char *track_name, const tarry_span *span, uint64_t end)
{
    static RTS_THREAD_LOCAL bool is_recording; /* a signal handler would wait for its own thread's lock */
    if (unlikely(is_recording))
        return;
    struct thread *known = __atomic_load_n(track, __ATOMIC_ACQUIRE);
    is_recording = true;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    profiler_track_record(likely(known) ? known : make_track(track, track_name), span->parent,
                          span->site->timer, span->start, end);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    is_recording = false;
}

void tarry_span_begin(tarry_span *span, const tarry_site *site)
{
    if (!site->timer || !profiler_may_start(site->timer)) {
        *span = (tarry_span){0};
        return;
    }
    span->site = site;
    span->parent = tarry_parent_capture();
    span->start = rts_ticks();
    if (site->forwarded)
        region_policy.forwarder->begin_span(site->forwarded, span->start);
}

void tarry_span_end(tarry_span *span)
{
    static struct thread *track;
    if (!span->site)
        return;
    spans_record(&track, "spans", span, rts_ticks());
    if (span->site->forwarded)
        region_policy.forwarder->end_span(span->site->forwarded, span->start);
    span->site = NULL;
}
