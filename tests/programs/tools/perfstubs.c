/* Finds a tool as PerfStubs does, calls all of it, and prints what its queries say. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define TOOL(result, name, ...) ((result(*)(__VA_ARGS__))dlsym(RTLD_DEFAULT, "ps_tool_" #name))
#define CALL(name) TOOL(void, name, void)()
#define WITH(name, pointer) TOOL(void, name, const void *)(pointer)

static void print_timers(void)
{
    struct {
        unsigned timers, threads, metrics;
        char **timer_names, **metric_names;
        double *values;
    } data;
    WITH(get_timer_data, &data);
    for (unsigned i = 0; i < data.timers; i++)
        if (strcmp(data.timer_names[i], "handle") == 0)
            printf("%g %s %s %s\n", data.values[i * data.threads * data.metrics], data.metric_names[0],
                   data.metric_names[1], data.metric_names[2]);
    WITH(free_timer_data, &data);
}

static void print_counters(void)
{
    struct {
        unsigned counters, threads;
        char **names;
        double *samples, *total, *min, *max, *squares;
    } data;
    WITH(get_counter_data, &data);
    for (unsigned i = 0, at = 0; i < data.counters; i++, at += data.threads)
        printf("%s %g %g %g %g %g\n", data.names[i], data.samples[at], data.total[at], data.min[at],
               data.max[at], data.squares[at]);
    WITH(free_counter_data, &data);
}

static void print_metadata(void)
{
    struct {
        unsigned count;
        char **names, **values;
    } data;
    WITH(get_metadata, &data);
    for (unsigned i = 0; i < data.count; i++)
        if (strcmp(data.names[i], "mesh") == 0)
            puts(data.values[i]);
    WITH(free_metadata, &data);
}

int main(void)
{
    if (!TOOL(void, initialize, void))
        return 1;
    CALL(initialize);
    CALL(register_thread);
    void *timer = TOOL(void *, timer_create, const char *)("handle");
    void *counter = TOOL(void *, create_counter, const char *)("residual");
    for (int i = 1; i <= 3; i++) {
        WITH(timer_start, timer);
        TOOL(void, set_parameter, const char *, int64_t)("n", 4);
        CALL(pause_measurement);
        WITH(start_string, "paused");
        CALL(stop_current);
        CALL(resume_measurement);
        WITH(start_string, "named");
        CALL(stop_current);
        WITH(start_string, "named");
        WITH(stop_string, "named");
        WITH(timer_stop, timer);
        TOOL(void, sample_counter, void *, double)(counter, i);
    }
    TOOL(void, dynamic_phase_start, const char *, int)("step", 7);
    TOOL(void, dynamic_phase_stop, const char *, int)("step", 7);
    TOOL(void, set_metadata, const char *, const char *)("mesh", "fine");
    print_timers();
    print_counters();
    print_metadata();
    CALL(dump_data);
    CALL(finalize);
    return 0;
}
