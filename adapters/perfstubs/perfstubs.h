/* What PerfStubs, the timer layer of ADIOS2, PETSc and others, looks for in a process. */
#ifndef TARRY_ADAPTERS_PERFSTUBS_PERFSTUBS_H
#define TARRY_ADAPTERS_PERFSTUBS_PERFSTUBS_H

#include <tarry.h>

struct ps_timer_data {
    unsigned timer_count, thread_count, metric_count;
    char **timer_names, **metric_names;
    double *values; /* [timer][thread][metric] */
};

struct ps_counter_data {
    unsigned counter_count, thread_count;
    char **counter_names;
    double *samples, *total, *min, *max, *squares; /* [counter][thread] */
};

struct ps_metadata {
    unsigned count;
    char **names, **values;
};

TARRY_EXPORT void ps_tool_initialize(void);
TARRY_EXPORT void ps_tool_finalize(void);
TARRY_EXPORT void ps_tool_dump_data(void);
TARRY_EXPORT void ps_tool_register_thread(void);
TARRY_EXPORT void ps_tool_pause_measurement(void);
TARRY_EXPORT void ps_tool_resume_measurement(void);
TARRY_EXPORT void *ps_tool_timer_create(const char *name);
TARRY_EXPORT void ps_tool_timer_start(void *timer);
TARRY_EXPORT void ps_tool_timer_stop(void *timer);
TARRY_EXPORT void ps_tool_start_string(const char *name);
TARRY_EXPORT void ps_tool_stop_string(const char *name);
TARRY_EXPORT void ps_tool_stop_current(void);
TARRY_EXPORT void ps_tool_dynamic_phase_start(const char *name, int index);
TARRY_EXPORT void ps_tool_dynamic_phase_stop(const char *name, int index);
TARRY_EXPORT void *ps_tool_create_counter(const char *name);
TARRY_EXPORT void ps_tool_sample_counter(void *counter, double value);
TARRY_EXPORT void ps_tool_set_parameter(const char *name, int64_t value);
TARRY_EXPORT void ps_tool_set_metadata(const char *key, const char *value);

/* Where memory runs out, the data is empty. */
TARRY_EXPORT void ps_tool_get_timer_data(struct ps_timer_data *data);
TARRY_EXPORT void ps_tool_free_timer_data(struct ps_timer_data *data);
TARRY_EXPORT void ps_tool_get_counter_data(struct ps_counter_data *data);
TARRY_EXPORT void ps_tool_free_counter_data(struct ps_counter_data *data);
TARRY_EXPORT void ps_tool_get_metadata(struct ps_metadata *data);
TARRY_EXPORT void ps_tool_free_metadata(struct ps_metadata *data);

#endif
