/* TAU's queries: the names and totals of timers and events. */
#include "adapters/tau/view.h"
#include "profiler/profiler.h"

#include <Profile/TauFunctions.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* Copies the name with which each of `total` items begins into one block. */
static void copy_names(const char ***names, int *count, const void *items, size_t total, size_t item_size)
{
    size_t size = (total + 1) * sizeof **names;
    for (size_t i = 0; i < total; i++)
        size += strlen(*(const char *const *)((const char *)items + i * item_size)) + 1;
    const char **copies = calloc(1, size);
    *names = copies;
    *count = copies ? (int)total : 0;
    if (!copies)
        return;
    char *next = (char *)(copies + total + 1);
    for (size_t i = 0; i < total; i++) {
        copies[i] = next;
        next = stpcpy(next, *(const char *const *)((const char *)items + i * item_size)) + 1;
    }
}

void Tau_get_function_names(const char ***names, int *count)
{
    VIEW(view);
    const struct profile *profile = &view.profile;
    copy_names(names, count, view.thread ? profile->timers + 1 : NULL,
               view.thread ? profile->timer_count - 1 : 0, sizeof *profile->timers);
}

void Tau_get_counter_info(const char ***names, int *count)
{
    VIEW(view);
    copy_names(names, count, view.profile.metrics, view.profile.metric_count, sizeof *view.profile.metrics);
}

void Tau_get_event_names(const char ***names, int *count)
{
    VIEW(view);
    copy_names(names, count, view.table.events, view.table.event_count, sizeof *view.table.events);
}

/* For rows and events, which both begin with their name. */
static int by_name(const void *left, const void *right)
{
    return view_compare_names(*(const char *const *)left, *(const char *const *)right);
}

static void sort_by_name(void *items, size_t total, size_t item_size)
{
    if (total)
        qsort(items, total, item_size, by_name);
}

static const void *find_by_name(const char *name, const void *items, size_t total, size_t item_size)
{
    return name && total ? bsearch(&name, items, total, item_size, by_name) : NULL;
}

static int as_int(uint64_t count)
{
    return count > INT_MAX ? INT_MAX : (int)count;
}

/* What a query gives for one name. */
struct answer {
    uint64_t calls, child_calls;
    double *exclusive, *inclusive;
    int metric_count;
};

static void add_row(struct answer *answer, const struct tau_row *row)
{
    answer->calls += row->calls;
    answer->child_calls += row->child_calls;
    for (int metric = 0; metric < answer->metric_count; metric++) {
        answer->exclusive[metric] += row->values[metric].exclusive;
        answer->inclusive[metric] += row->values[metric].inclusive;
    }
}

/* Adds the rows of this name or, if there are none, those of this name and any type. They are sorted. */
static void add_rows(struct answer *answer, const struct tau_table *table, const char *name)
{
    const struct tau_row *end = table->rows + table->row_count;
    const struct tau_row *row = find_by_name(name, table->rows, table->row_count, sizeof *row);
    if (!row) {
        for (row = table->rows; row < end; row++)
            if (view_is_named(row, name))
                add_row(answer, row);
        return;
    }
    while (row > table->rows && by_name(row - 1, &name) == 0)
        row--;
    for (; row < end && by_name(row, &name) == 0; row++)
        add_row(answer, row);
}

static void *new_array(int count, size_t item_size)
{
    return calloc(count > 0 ? (size_t)count : 1, item_size);
}

void Tau_get_function_values(const char *const *names, int count, double ***exclusive, double ***inclusive,
                             int **calls, int **child_calls, const char ***metrics, int *metric_count)
{
    VIEW(view);
    struct tau_table *table = &view.table;
    sort_by_name(table->rows, table->row_count, sizeof *table->rows);
    copy_names(metrics, metric_count, view.profile.metrics, view.profile.metric_count,
               sizeof *view.profile.metrics);
    *exclusive = new_array(count, sizeof **exclusive);
    *inclusive = new_array(count, sizeof **inclusive);
    *calls = new_array(count, sizeof **calls);
    *child_calls = new_array(count, sizeof **child_calls);
    for (int i = 0; i < count && *exclusive && *inclusive && *calls && *child_calls; i++) {
        struct answer answer = {.metric_count = *metric_count};
        answer.exclusive = (*exclusive)[i] = new_array(*metric_count, sizeof(double));
        answer.inclusive = (*inclusive)[i] = new_array(*metric_count, sizeof(double));
        if (table->row_count && answer.exclusive && answer.inclusive)
            add_rows(&answer, table, names[i]);
        (*calls)[i] = as_int(answer.calls);
        (*child_calls)[i] = as_int(answer.child_calls);
    }
}

void Tau_get_event_vals(const char *const *names, int count, int **samples, double **max, double **min,
                        double **mean, double **squares)
{
    VIEW(view);
    struct tau_table *table = &view.table;
    sort_by_name(table->events, table->event_count, sizeof *table->events);
    *samples = new_array(count, sizeof **samples);
    *max = new_array(count, sizeof **max);
    *min = new_array(count, sizeof **min);
    *mean = new_array(count, sizeof **mean);
    *squares = new_array(count, sizeof **squares);
    for (int i = 0; i < count && *samples && *max && *min && *mean && *squares; i++) {
        const struct tau_event *event =
            find_by_name(names[i], table->events, table->event_count, sizeof *event);
        if (!event)
            continue;
        const struct profile_moments *moments = &event->moments;
        (*samples)[i] = as_int(moments->count);
        (*max)[i] = moments->max;
        (*min)[i] = moments->min;
        (*mean)[i] = moments->mean;
        (*squares)[i] = moments->scatter + moments->mean * moments->mean * (double)moments->count;
    }
}

static double total(void *handle, int which, int thread, int metric)
{
    if (!handle)
        return 0;
    struct tarry_totals totals = tarry_timer_totals(handle, thread, metric);
    const double all[] = {[TARRY_TAU_CALLS] = (double)totals.calls,
                          [TARRY_TAU_CHILD_CALLS] = (double)totals.child_calls,
                          [TARRY_TAU_INCLUSIVE] = totals.inclusive,
                          [TARRY_TAU_EXCLUSIVE] = totals.exclusive};
    return all[which];
}

long tarry_tau_count(void *handle, int which, int thread)
{
    return (long)total(handle, which, thread, 0);
}

/* It is fixed once the profiler has started. */
static int count_metrics(void)
{
    static int known;
    if (!__atomic_load_n(&known, __ATOMIC_RELAXED)) {
        VIEW(view);
        __atomic_store_n(&known, (int)view.profile.metric_count, __ATOMIC_RELAXED);
    }
    return __atomic_load_n(&known, __ATOMIC_RELAXED);
}

void tarry_tau_values(void *handle, int which, int thread, double *values)
{
    for (int metric = 0; metric == 0 || metric < count_metrics(); metric++)
        values[metric] = total(handle, which, thread, metric);
}

void tarry_tau_set_total(void *handle, int which, int thread, double value)
{
    if (!handle || !tarry_tau_is_own_task(thread))
        return;
    double change = value - total(handle, which, thread, 0);
    tarry_timer_add(handle, &(struct tarry_totals){
                                .calls = which == TARRY_TAU_CALLS ? (int64_t)change : 0,
                                .child_calls = which == TARRY_TAU_CHILD_CALLS ? (int64_t)change : 0,
                                .inclusive = which == TARRY_TAU_INCLUSIVE ? change : 0,
                                .exclusive = which == TARRY_TAU_EXCLUSIVE ? change : 0,
                            });
}
