/* Each rank's time in the top timers and sampled functions. */
#include "reader/addresses.h"
#include "views/html/page.h"

#include <stdatomic.h>

enum { MOST_COLUMNS = 512, MOST_TIMERS = 20, MOST_FUNCTIONS = 8, MOST_ROWS = MOST_TIMERS + MOST_FUNCTIONS };

struct heat_row {
    const char *name;
    const struct spread *spread;
    const struct model_timer *timer; /* NULL for a sampled function */
};

struct heat {
    const struct model *model;
    struct heat_row rows[MOST_ROWS];
    uint32_t row_count;
    GHashTable *timers, *functions; /* one more than the row, by name */
    /* For each rank the rows, then all its time. One worker has all of a rank, so this needs no lock. */
    float (*times)[MOST_ROWS + 1];
    atomic_bool saw_flows;
};

/* By their time on the rank that has most, so that what one rank alone does is among them. */
static void choose_rows(struct heat *heat)
{
    const struct model *model = heat->model;
    g_autofree struct sortable *rows = g_new(struct sortable, MAX(model->timer_count, model->function_count));
    size_t count = 0;
    for (const struct model_timer *timer = model->timers; timer < model->timers + model->timer_count; timer++)
        if (timer->selected && !(timer->flags & TIMER_PARAMETER) && timer->exclusive.max > model->wall / 2000)
            rows[count++] = (struct sortable){timer, timer->name, {timer->exclusive.max}};
    count = page_keep_largest(rows, count, MOST_TIMERS);
    for (size_t i = 0; i < count; i++) {
        const struct model_timer *timer = rows[i].item;
        heat->rows[heat->row_count++] = (struct heat_row){timer->name, &timer->exclusive, timer};
        g_hash_table_insert(heat->timers, (char *)timer->name, GUINT_TO_POINTER(heat->row_count));
    }
    count = 0;
    for (uint32_t i = 0; i < model->function_count; i++)
        if (!model->functions[i].waiting && model->functions[i].time.max > model->wall / 100)
            rows[count++] = (struct sortable){
                &model->functions[i], model->functions[i].name, {model->functions[i].time.max}};
    count = page_keep_largest(rows, count, MOST_FUNCTIONS);
    for (size_t i = 0; i < count; i++) {
        const struct model_function *function = rows[i].item;
        heat->rows[heat->row_count++] = (struct heat_row){function->name, &function->time, NULL};
        g_hash_table_insert(heat->functions, (char *)function->name, GUINT_TO_POINTER(heat->row_count));
    }
}

static void add_time(float *times, GHashTable *rows, const char *name, double time)
{
    guint row = GPOINTER_TO_UINT(g_hash_table_lookup(rows, name));
    if (row)
        times[row - 1] += (float)time;
}

static void add_samples(const struct heat *heat, float *times, const struct profile *profile,
                        const struct profile_thread *thread)
{
    for (const struct profile_tally *tally = thread->tallies; tally < thread->tallies + thread->tally_count;
         tally++) {
        uint32_t flags = tally->key.node ? profile->timers[thread->nodes[tally->key.node].timer].flags : 0;
        if (IMAGE_KIND_OF(tally->key) != TALLY_SAMPLE || flags & (TIMER_MPI | TIMER_IDLE))
            continue;
        struct symbol symbol =
            names_of_sample(profile_module_at(profile, tally->key.subject), tally->key.subject);
        add_time(times, heat->functions, symbol.function, (double)tally->amount / 1e3);
    }
}

static void visit(void *shared, const struct process *process)
{
    struct heat *heat = shared;
    const struct profile *profile = process->profile;
    uint32_t index = model_find_rank(heat->model, process->rank);
    if (index == MODEL_NONE)
        return;
    for (uint32_t i = 0; i < profile->record_count; i++)
        if (profile->records[i]->kind >= IMAGE_FIRST_FLOW_KIND &&
            profile->records[i]->kind < IMAGE_FIRST_SAMPLING_KIND)
            heat->saw_flows = true;
    float *times = heat->times[index];
    g_autofree struct profile_totals *flat = g_new0(struct profile_totals, profile->timer_count);
    for (uint32_t i = 0; i < process->thread_count; i++) {
        thread_add_flat(flat, process->threads[i]);
        if (g_hash_table_size(heat->functions))
            add_samples(heat, times, profile, process->threads[i]);
    }
    for (uint32_t i = IMAGE_ROOT_TIMER; i < profile->timer_count; i++) {
        const struct profile_string *name = &profile->timers[i].name;
        if (profile->timers[i].flags & TIMER_PARAMETER || flat[i].exclusive <= 0)
            continue;
        g_autofree char *trimmed =
            name->length && name->text[name->length - 1] == ' ' ? g_strchomp(g_strdup(name->text)) : NULL;
        add_time(times, heat->timers, trimmed ? trimmed : name->text, flat[i].exclusive);
        times[MOST_ROWS] += (float)flat[i].exclusive;
    }
}

/* Each bin's mean; and if bins have several ranks, its highest value and the rank of that. */
static json_object *binned(const struct heat *heat, uint32_t row, uint32_t bin_size)
{
    const struct model *model = heat->model;
    json_object *means = json_object_new_array();
    json_object *highest = bin_size > 1 ? json_object_new_array() : NULL;
    json_object *ranks = bin_size > 1 ? json_object_new_array() : NULL;
    for (uint32_t first = 0; first < model->rank_count; first += bin_size) {
        uint32_t end = MIN(first + bin_size, model->rank_count), top = first;
        double sum = 0;
        for (uint32_t i = first; i < end; i++) {
            sum += heat->times[i][row];
            top = heat->times[i][row] > heat->times[top][row] ? i : top;
        }
        json_object_array_add(means, page_seconds(sum / (end - first)));
        if (highest) {
            json_object_array_add(highest, page_seconds(heat->times[top][row]));
            json_object_array_add(ranks, page_integer(model->ranks[top].rank));
        }
    }
    return PAGE_OBJECT({"mean", means}, {"highest", highest}, {"highestRank", ranks});
}

static json_object *heat_data(struct page *page, const struct heat *heat)
{
    uint32_t bin_size = page_bin_size(page->model, MOST_COLUMNS);
    json_object *rows = json_object_new_array();
    for (uint32_t i = 0; i < heat->row_count; i++) {
        const struct model_timer *timer = heat->rows[i].timer;
        json_object *row = binned(heat, i, bin_size);
        json_object_object_add(row, "name", page_name(page, heat->rows[i].name, timer ? timer->flags : 0));
        json_object_object_add(row, "overall", page_seconds(heat->rows[i].spread->mean));
        json_object_object_add(row, "sampled", json_object_new_boolean(!timer));
        json_object_object_add(row, "estimated",
                               json_object_new_boolean(timer && timer->marks & MARK_ESTIMATED));
        json_object_array_add(rows, row);
    }
    return PAGE_OBJECT({"bins", page_bins(page->model, bin_size)}, {"rows", rows},
                       {"total", binned(heat, MOST_ROWS, bin_size)});
}

json_object *page_ranks(struct page *page)
{
    if (page->model->rank_count == 1)
        return NULL;
    g_autoptr(GHashTable) timers = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) functions = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree void *times = g_malloc0_n(page->model->rank_count, sizeof(float[MOST_ROWS + 1]));
    struct heat heat = {.model = page->model, .timers = timers, .functions = functions, .times = times};
    choose_rows(&heat);
    GError *error = NULL;
    if (!heat.row_count)
        return NULL;
    if (!run_walk(page->model->run, page->filter, &(struct visitor){.visit = visit}, &heat, &error))
        return page_fail(page, error);
    page->may_have_flows = heat.saw_flows;
    return heat_data(page, &heat);
}
