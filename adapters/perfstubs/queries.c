/* The profile so far, in PerfStubs' arrays. Times are microseconds. */
#include "adapters/perfstubs/perfstubs.h"

#include "profiler/profiler.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Declares a profile that lasts to the end of the block, and is empty if memory ran out. */
#define SNAPSHOT(name)                                                \
    RTS_OWN_WORK;                                                     \
    struct profile name __attribute__((cleanup(profile_free))) = {0}; \
    if (!profiler_snapshot(&(name)))                                  \
    return

static void *new_array(size_t count, size_t size)
{
    return calloc(count ? count : 1, size);
}

static bool set_name(char **names, size_t index, const char *prefix, const char *text)
{
    if (names && asprintf(&names[index], "%s%s", prefix, text) < 0)
        names[index] = NULL;
    return names && names[index];
}

static void free_names(char **names, size_t count)
{
    for (size_t i = 0; names && i < count; i++)
        free(names[i]);
    free(names);
}

static void add_timer_values(struct ps_timer_data *data, const struct profile *profile, uint32_t index)
{
    const struct profile_thread *thread = &profile->threads[index];
    for (uint32_t n = NODE_ROOT; n < thread->node_count; n++) {
        const struct profile_node *node = &thread->nodes[n];
        if (node->flags & PROFILE_BORROWED)
            continue;
        double *values =
            data->values + ((size_t)(node->timer - 1) * data->thread_count + index) * data->metric_count;
        values[0] += (double)node->totals.calls;
        for (uint32_t m = 0; m < profile->metric_count; m++) {
            struct profile_counter value = profile_node_value(profile, thread, n, m);
            values[1 + 2 * m] += node->flags & PROFILE_RECURSIVE ? 0 : value.inclusive;
            values[2 + 2 * m] += value.exclusive;
        }
    }
}

void ps_tool_get_timer_data(struct ps_timer_data *data)
{
    *data = (struct ps_timer_data){0};
    SNAPSHOT(profile);
    data->timer_count = profile.timer_count - 1;
    data->thread_count = profile.thread_count;
    data->metric_count = 1 + 2 * profile.metric_count;
    data->timer_names = new_array(data->timer_count, sizeof *data->timer_names);
    data->metric_names = new_array(data->metric_count, sizeof *data->metric_names);
    data->values =
        new_array((size_t)data->timer_count * data->thread_count * data->metric_count, sizeof(double));
    bool is_whole = data->values && set_name(data->metric_names, 0, "Calls", "");
    for (uint32_t m = 0; m < profile.metric_count; m++)
        is_whole = is_whole &&
                   set_name(data->metric_names, 1 + 2 * m, "Inclusive_", profile.metrics[m].name) &&
                   set_name(data->metric_names, 2 + 2 * m, "Exclusive_", profile.metrics[m].name);
    for (uint32_t i = 0; i < data->timer_count; i++)
        is_whole = is_whole && set_name(data->timer_names, i, "", profile.timers[i + 1].name.text);
    for (uint32_t i = 0; is_whole && i < profile.thread_count; i++)
        add_timer_values(data, &profile, i);
    if (!is_whole)
        ps_tool_free_timer_data(data);
}

void ps_tool_free_timer_data(struct ps_timer_data *data)
{
    free_names(data->timer_names, data->timer_count);
    free_names(data->metric_names, data->metric_count);
    free(data->values);
    *data = (struct ps_timer_data){0};
}

static bool is_counter(const struct profile *profile, const struct profile_stat *stat)
{
    return stat->key.kind == STAT_EVENT && stat->key.subject < profile->string_count;
}

/* Gives each event a number from 1, by the id of its name. Returns how many there are. */
static unsigned number_counters(const struct profile *profile, unsigned *numbers)
{
    unsigned count = 0;
    for (const struct profile_thread *thread = profile->threads;
         thread < profile->threads + profile->thread_count; thread++)
        for (const struct profile_stat *stat = thread->stats; stat < thread->stats + thread->stat_count;
             stat++)
            if (is_counter(profile, stat) && !numbers[stat->key.subject])
                numbers[stat->key.subject] = ++count;
    return count;
}

static void add_counter_values(struct ps_counter_data *data, size_t at, const struct profile_moments *moments)
{
    double count = (double)moments->count;
    data->min[at] = data->samples[at] && data->min[at] < moments->min ? data->min[at] : moments->min;
    data->max[at] = data->samples[at] && data->max[at] > moments->max ? data->max[at] : moments->max;
    data->samples[at] += count;
    data->total[at] += moments->mean * count;
    data->squares[at] += moments->scatter + moments->mean * moments->mean * count;
}

void ps_tool_get_counter_data(struct ps_counter_data *data)
{
    *data = (struct ps_counter_data){0};
    SNAPSHOT(profile);
    unsigned *numbers = profile_allocate(&profile, profile.string_count, sizeof *numbers);
    if (!numbers)
        return;
    data->counter_count = number_counters(&profile, numbers);
    data->thread_count = profile.thread_count;
    data->counter_names = new_array(data->counter_count, sizeof *data->counter_names);
    double **const arrays[] = {&data->samples, &data->total, &data->min, &data->max, &data->squares};
    bool is_whole = true;
    for (size_t i = 0; i < COUNT_OF(arrays); i++) {
        *arrays[i] = new_array((size_t)data->counter_count * data->thread_count, sizeof(double));
        is_whole = is_whole && *arrays[i];
    }
    for (uint32_t id = 0; id < profile.string_count; id++)
        is_whole = is_whole && (!numbers[id] ||
                                set_name(data->counter_names, numbers[id] - 1, "", profile.strings[id].text));
    for (uint32_t i = 0; is_whole && i < profile.thread_count; i++) {
        const struct profile_thread *thread = &profile.threads[i];
        for (const struct profile_stat *stat = thread->stats; stat < thread->stats + thread->stat_count;
             stat++)
            if (is_counter(&profile, stat))
                add_counter_values(data, (size_t)(numbers[stat->key.subject] - 1) * data->thread_count + i,
                                   &stat->moments);
    }
    if (!is_whole)
        ps_tool_free_counter_data(data);
}

void ps_tool_free_counter_data(struct ps_counter_data *data)
{
    free_names(data->counter_names, data->counter_count);
    free(data->samples);
    free(data->total);
    free(data->min);
    free(data->max);
    free(data->squares);
    *data = (struct ps_counter_data){0};
}

void ps_tool_get_metadata(struct ps_metadata *data)
{
    *data = (struct ps_metadata){0};
    SNAPSHOT(profile);
    data->count = profile.metadata_count;
    data->names = new_array(data->count, sizeof *data->names);
    data->values = new_array(data->count, sizeof *data->values);
    bool is_whole = true;
    for (uint32_t i = 0; i < data->count; i++)
        is_whole = is_whole && set_name(data->names, i, "", profile.metadata[i].key) &&
                   set_name(data->values, i, "", profile.metadata[i].value);
    if (!is_whole)
        ps_tool_free_metadata(data);
}

void ps_tool_free_metadata(struct ps_metadata *data)
{
    free_names(data->names, data->count);
    free_names(data->values, data->count);
    *data = (struct ps_metadata){0};
}
