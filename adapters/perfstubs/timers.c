#include "adapters/perfstubs/perfstubs.h"

#include "profiler/strings.h"
#include "profiler/timing.h"

#include <Profile/TauFunctions.h>

/* Starts by name that were not made, whose stops must not end an outer timer. */
static RTS_THREAD_LOCAL unsigned skipped;

void ps_tool_initialize(void)
{
    profiler_start();
}

/* Other users in the process may go on, so the profile is written at exit as usual. */
void ps_tool_finalize(void)
{
}

void ps_tool_dump_data(void)
{
    tarry_dump("dump");
}

/* Threads need no registration, and PerfStubs repeats this before each start. */
void ps_tool_register_thread(void)
{
}

void ps_tool_pause_measurement(void)
{
    tarry_pause();
}

void ps_tool_resume_measurement(void)
{
    tarry_resume();
}

void *ps_tool_timer_create(const char *name)
{
    return tarry_timer_find(name, "", TARRY_GROUP_USER, "TAU_USER", 0);
}

void ps_tool_timer_start(void *timer)
{
    if (timer && profiler_may_start(timer))
        profiler_enter(timer);
}

void ps_tool_timer_stop(void *timer)
{
    if (timer && ((tarry_timer *)timer)->groups & __atomic_load_n(&tarry_gate.stopping, __ATOMIC_RELAXED))
        profiler_exit(timer);
}

static tarry_timer *timer_named(const char *text)
{
    const struct name *name = text ? name_find(text, strlen(text)) : NULL;
    struct timer *timer = name ? __atomic_load_n(&name->timer, __ATOMIC_ACQUIRE) : NULL;
    return likely(timer) ? &timer->handle
                         : tarry_timer_find(text, "", tarry_group("TAU_PERFSTUBS"), "TAU_PERFSTUBS", 0);
}

void ps_tool_start_string(const char *name)
{
    tarry_timer *timer = timer_named(name);
    if (profiler_may_start(timer))
        profiler_enter(timer);
    else
        skipped++;
}

void ps_tool_stop_string(const char *name)
{
    tarry_timer *timer = timer_named(name);
    if (unlikely(skipped) && timer != tarry_current_timer())
        skipped--;
    else
        ps_tool_timer_stop(timer);
}

void ps_tool_stop_current(void)
{
    if (skipped)
        skipped--;
    else
        ps_tool_timer_stop(tarry_current_timer());
}

static tarry_timer *phase(const char *name, int index)
{
    return tarry_tau_numbered_timer(name, "", index, "", TARRY_GROUP_USER, "", TARRY_PHASE);
}

void ps_tool_dynamic_phase_start(const char *name, int index)
{
    tarry_timer_start(phase(name, index));
}

void ps_tool_dynamic_phase_stop(const char *name, int index)
{
    tarry_timer_stop(phase(name, index));
}

void *ps_tool_create_counter(const char *name)
{
    return tarry_event_find(name);
}

void ps_tool_sample_counter(void *counter, double value)
{
    if (counter)
        tarry_event_add(counter, value);
}

void ps_tool_set_parameter(const char *name, int64_t value)
{
    tarry_parameter(name, value);
}

void ps_tool_set_metadata(const char *key, const char *value)
{
    tarry_metadata(key, value);
}
