/* TAU's memory events. The sampler's alarm takes the periodic values, on any thread, but counts them for the
 * thread that asked, so all updates of these events are under the runtime's lock. */
#include "adapters/sampling/sampling.h"
#include "profiler/tally.h"
#include "rts/heap.h"
#include "rts/process.h"

#include <Profile/TauFunctions.h>
#include <string.h>

enum gauge { HEAP, RESIDENT, PEAK, GAUGE_COUNT };

static const char *const gauge_names[] = {
    [HEAP] = "Heap Memory Used (KB)",
    [RESIDENT] = "Memory Footprint (VmRSS) (KB)",
    [PEAK] = "Peak Memory Usage Resident Set Size (VmHWM) (KB)",
};

static struct image_stat *periodic[GAUGE_COUNT];
static bool disabled;
static int interval = 10;    /* seconds */
static int64_t last_sampled; /* the age of the process then */

/* KiB; below 0 if it is unknown. */
static double read_gauge(enum gauge gauge)
{
    if (gauge == HEAP)
        return rts_heap_kib();
    struct process_memory memory = rts_process_memory();
    uint64_t kib = gauge == RESIDENT ? memory.now_kib : memory.peak_kib;
    return kib ? (double)kib : -1;
}

static bool is_disabled(void)
{
    return __atomic_load_n(&disabled, __ATOMIC_RELAXED);
}

static void sample_here(enum gauge gauge)
{
    double size = is_disabled() ? -1 : read_gauge(gauge);
    if (size < 0 || !profiler_thread())
        return;
    tarry_event *event = tarry_event_find(gauge_names[gauge]);
    RTS_LOCKED;
    tarry_event_add(event, size);
}

static void sample_periodic(int64_t times)
{
    for (enum gauge gauge = 0; gauge < GAUGE_COUNT && !is_disabled(); gauge++) {
        struct image_stat *stat = __atomic_load_n(&periodic[gauge], __ATOMIC_ACQUIRE);
        double size = stat ? read_gauge(gauge) : -1;
        if (stat && size >= 0) {
            RTS_LOCKED;
            for (int64_t i = 0; i < times; i++)
                profiler_stat_add(stat, size);
        }
    }
}

/* A process that uses no CPU gets no alarm, and its memory stays as it is. So one value stands for all the
 * intervals that have passed. */
static int64_t take_intervals(void)
{
    int seconds = __atomic_load_n(&interval, __ATOMIC_RELAXED);
    int64_t length = (seconds < 1 ? 1 : seconds) * SECOND_NS,
            last = __atomic_load_n(&last_sampled, __ATOMIC_RELAXED);
    int64_t count = (rts_age_ns() - last) / length;
    return count && __atomic_compare_exchange_n(&last_sampled, &last, last + count * length, false,
                                                __ATOMIC_RELAXED, __ATOMIC_RELAXED)
               ? count
               : 0;
}

static void catch_up(void)
{
    int64_t intervals = take_intervals();
    if (intervals)
        sample_periodic(intervals);
}

static void tick(uintptr_t address)
{
    if (!__atomic_load_n(&periodic[HEAP], __ATOMIC_RELAXED) || !rts_may_be_allocating(address))
        catch_up();
}

static void finish(void)
{
    sample_periodic(take_intervals() + 1);
}

/* With one sample now and one at the exit, a run shorter than the interval has some too. */
static void track(enum gauge gauge)
{
    if (__atomic_load_n(&periodic[gauge], __ATOMIC_ACQUIRE) || !profiler_thread())
        return;
    image_string_id name = profiler_string_of(gauge_names[gauge]);
    __atomic_store_n(&periodic[gauge], profiler_stat(STAT_EVENT, NODE_NONE, name), __ATOMIC_RELEASE);
    __atomic_store_n(&last_sampled, rts_age_ns(), __ATOMIC_RELAXED);
    sample_here(gauge);
    sampling_call_regularly(tick);
}

void Tau_track_memory(void)
{
    track(HEAP);
}

void Tau_track_memory_here(void)
{
    sample_here(HEAP);
}

void Tau_track_memory_rss_and_hwm(void)
{
    track(RESIDENT);
    track(PEAK);
}

void Tau_track_memory_rss_and_hwm_here(void)
{
    sample_here(RESIDENT);
    sample_here(PEAK);
}

void Tau_enable_tracking_memory(void)
{
    __atomic_store_n(&disabled, false, __ATOMIC_RELAXED);
}

void Tau_disable_tracking_memory(void)
{
    __atomic_store_n(&disabled, true, __ATOMIC_RELAXED);
}

void Tau_set_interrupt_interval(int seconds)
{
    __atomic_store_n(&interval, seconds, __ATOMIC_RELAXED);
}

static void started(void)
{
    if (rts_settings.track_footprint)
        Tau_track_memory_rss_and_hwm();
}

static void forked(void)
{
    memset(periodic, 0, sizeof periodic);
}

__attribute__((constructor)) static void observe_memory(void)
{
    static struct observer observer = {
        .started = started, .settling = catch_up, .finishing = finish, .forked = forked};
    profiler_observe(&observer);
}
