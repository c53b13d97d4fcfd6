/* TAU's memory events. The heartbeat thread takes the periodic samples, but counts them for the
 * thread that asked, so all updates of these events are under the runtime's lock. */
#include "profiler/tally.h"
#include "rts/process.h"

#include <Profile/TauFunctions.h>
#include <malloc.h>
#include <string.h>

enum gauge { HEAP, RESIDENT, PEAK, GAUGE_COUNT };

static const char *const gauge_names[] = {
    [HEAP] = "Heap Memory Used (KB)",
    [RESIDENT] = "Memory Footprint (VmRSS) (KB)",
    [PEAK] = "Peak Memory Usage Resident Set Size (VmHWM) (KB)",
};

static struct image_stat *periodic[GAUGE_COUNT];
static bool disabled;
static int interval = 10; /* seconds */

/* KiB; below 0 if it is unknown. */
static double read_gauge(enum gauge gauge)
{
    if (gauge == HEAP) {
        struct mallinfo2 heap = mallinfo2();
        return (double)(heap.uordblks + heap.hblkhd) / 1024;
    }
    RTS_OWN_WORK;
    struct process_status status = rts_process_status();
    uint64_t kib = gauge == RESIDENT ? status.memory_kib : status.peak_memory_kib;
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

static void sample_periodic(void)
{
    for (enum gauge gauge = 0; gauge < GAUGE_COUNT && !is_disabled(); gauge++) {
        struct image_stat *stat = __atomic_load_n(&periodic[gauge], __ATOMIC_ACQUIRE);
        double size = stat ? read_gauge(gauge) : -1;
        if (stat && size >= 0) {
            RTS_LOCKED;
            profiler_stat_add(stat, size);
        }
    }
}

/* With one sample now and one at the exit, a run shorter than the interval has some too. */
static void track(enum gauge gauge)
{
    if (__atomic_load_n(&periodic[gauge], __ATOMIC_ACQUIRE) || !profiler_thread())
        return;
    image_string_id name = profiler_string_of(gauge_names[gauge]);
    __atomic_store_n(&periodic[gauge], profiler_stat(STAT_EVENT, NODE_NONE, name), __ATOMIC_RELEASE);
    sample_here(gauge);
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

static void beat(void)
{
    static int seconds;
    if (++seconds < __atomic_load_n(&interval, __ATOMIC_RELAXED))
        return;
    seconds = 0;
    sample_periodic();
}

static void forked(void)
{
    memset(periodic, 0, sizeof periodic);
}

__attribute__((constructor)) static void observe_memory(void)
{
    static struct observer observer = {
        .started = started, .beat = beat, .finishing = sample_periodic, .forked = forked};
    profiler_observe(&observer);
}
