/* Counts, beneath the open timer, the addresses at which each thread spends its CPU time. */
#include "adapters/sampling/sampling.h"

#include "profiler/tally.h"
#include "profiler/timing.h"

enum { SHORTEST_PERIOD = 100, LONGEST_PERIOD = 1000000000, USUAL_PERIOD = 10000 };

RTS_THREAD_LOCAL bool sampling_is_muted;

static uint64_t period_ns;
static bool is_sampling;

static void take_sample(uintptr_t address, unsigned periods)
{
    if (rts_own_work || sampling_is_muted || !__atomic_load_n(&is_sampling, __ATOMIC_RELAXED) ||
        !__atomic_load_n(&tarry_gate.starting, __ATOMIC_RELAXED))
        return;
    RTS_KEEP_ERRNO;
    if (!profiler_self.thread && (profiler_self.top == BUSY_FRAME || !profiler_thread()))
        return;
    modules_want(address);
    uint32_t callers = rts_settings.sample_unwind ? callers_record(address) : 0;
    struct image_tally *tally =
        profiler_tally(IMAGE_KIND(TALLY_SAMPLE, callers), profiler_current_node(), address);
    tally->amount += periods * period_ns;
    tally->count++;
}

/* ThreadSanitizer does not know of the handler, and must not be entered from it. */
extern char thread_sanitizer __asm__("__tsan_init") __attribute__((weak, visibility("default")));

static void start(void)
{
    if (!rts_settings.sampling || !rts_settings.profile)
        return;
    if (&thread_sanitizer) {
        rts_warn("a program built with ThreadSanitizer is not sampled");
        return;
    }
    long period = rts_settings.sample_period;
    if (period < SHORTEST_PERIOD || period > LONGEST_PERIOD) {
        rts_warn("TAU_EBS_PERIOD=%ld is ignored: it must be from %d to %d microseconds", period,
                 SHORTEST_PERIOD, LONGEST_PERIOD);
        period = USUAL_PERIOD;
    }
    period_ns = (uint64_t)period * 1000;
    if (rts_settings.sample_unwind)
        callers_start();
    __atomic_store_n(&is_sampling, alarms_start(period_ns, take_sample), __ATOMIC_RELEASE);
}

static void finish(void)
{
    if (__atomic_exchange_n(&is_sampling, false, __ATOMIC_RELAXED))
        modules_list_wanted();
}

static void forked(void)
{
    is_sampling = false;
    alarms_forked();
    callers_forked();
}

__attribute__((constructor)) static void observe(void)
{
    static struct observer observer = {
        .started = start,
        .thread_spawned = alarms_thread_spawned,
        .thread_ending = alarms_thread_ending,
        .beat = modules_list_wanted,
        .finishing = finish,
        .forked = forked,
    };
    profiler_observe(&observer);
}
