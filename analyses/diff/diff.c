/* Lines up the timers, paths and sampled functions of several runs. */
#include "analyses/diff/diff.h"

#include "analyses/endings.h"
#include "analyses/pauses.h"
#include "base/source_place.h"

#include <string.h>

static guint hash_path(gconstpointer key)
{
    const struct diff_row *row = key;
    return (guint)((uintptr_t)row->parent * 31 + (uintptr_t)row->timer);
}

static gboolean equal_paths(gconstpointer left, gconstpointer right)
{
    const struct diff_row *a = left, *b = right;
    return a->parent == b->parent && a->timer == b->timer;
}

struct diff *diff_new(struct sample_shape shape)
{
    struct diff *diff = g_new(struct diff, 1);
    *diff = (struct diff){.shape = shape, .strings = g_string_chunk_new(1 << 16)};
    for (int kind = 0; kind < DIFF_KINDS; kind++) {
        diff->rows[kind] = g_ptr_array_new_with_free_func(g_free);
        diff->index[kind] = kind == DIFF_PATH ? g_hash_table_new(hash_path, equal_paths)
                                              : g_hash_table_new(g_str_hash, g_str_equal);
    }
    return diff;
}

void diff_free(struct diff *diff)
{
    for (int kind = 0; kind < DIFF_KINDS; kind++) {
        g_ptr_array_unref(diff->rows[kind]);
        g_hash_table_unref(diff->index[kind]);
    }
    g_string_chunk_free(diff->strings);
    g_free(diff);
}

bool diff_is_judged(const struct diff *diff)
{
    return !diff->sides[DIFF_OLD].partial && !diff->sides[DIFF_NEW].partial;
}

bool diff_has_kind(const struct diff *diff, enum diff_kind kind)
{
    return diff->runs_with[kind] == diff->shape.old_count + diff->shape.new_count;
}

static struct diff_row *new_row(struct diff *diff, enum diff_kind kind)
{
    size_t runs = diff->shape.old_count + diff->shape.new_count;
    struct diff_row *row = g_malloc0(sizeof *row + 3 * runs * sizeof(double));
    row->times = (double *)(row + 1);
    row->waiting = row->times + runs;
    row->calls = row->waiting + runs;
    g_ptr_array_add(diff->rows[kind], row);
    return row;
}

/* "f [{/build/a.c} {12,0}]" becomes "f [{a.c}]": lines move and folders differ between versions. */
static char *without_position(const char *name)
{
    struct source_place place = source_place_of(name);
    return !place.file ? NULL
                       : g_strdup_printf("%.*s [{%.*s}]", (int)(place.name_end - name), name,
                                         (int)(place.file_end - place.file), place.file);
}

static struct diff_row *named_row(struct diff *diff, enum diff_kind kind, const char *name)
{
    g_autofree char *stable = without_position(name);
    name = stable ? stable : name;
    struct diff_row *row = g_hash_table_lookup(diff->index[kind], name);
    if (!row) {
        row = new_row(diff, kind);
        row->name = g_string_chunk_insert(diff->strings, name);
        g_hash_table_insert(diff->index[kind], (char *)row->name, row);
    }
    return row;
}

static struct diff_row *path_row(struct diff *diff, const struct diff_row *parent,
                                 const struct diff_row *timer)
{
    struct diff_row key = {.parent = parent, .timer = timer};
    struct diff_row *row = g_hash_table_lookup(diff->index[DIFF_PATH], &key);
    if (!row) {
        row = new_row(diff, DIFF_PATH);
        row->name = timer->name;
        row->parent = parent;
        row->timer = timer;
        row->mpi_setup = timer->mpi_setup;
        row->selected = timer->selected;
        g_hash_table_add(diff->index[DIFF_PATH], row);
    }
    return row;
}

static enum diff_side_name current_side(const struct diff *diff)
{
    return diff->runs_with[DIFF_RUN] < diff->shape.old_count ? DIFF_OLD : DIFF_NEW;
}

static void add_figures(const struct diff *diff, struct diff_row *row, double time, double waiting,
                        double calls)
{
    size_t run = diff->runs_with[DIFF_RUN];
    row->times[run] += time;
    row->waiting[run] += waiting;
    row->calls[run] += calls;
    row->sides[current_side(diff)].present = true;
}

/* Returns each timer's row. */
static struct diff_row **add_timers(struct diff *diff, const struct model *model)
{
    struct diff_row **rows = g_new0(struct diff_row *, model->timer_count);
    for (uint32_t i = 0; i < model->timer_count; i++) {
        const struct model_timer *timer = &model->timers[i];
        struct diff_row *row = rows[i] = named_row(diff, DIFF_TIMER, timer->name);
        row->selected |= timer->selected;
        row->estimated |= (timer->marks & MARK_ESTIMATED) != 0;
        row->waits = timer->flags & (TIMER_MPI | TIMER_IDLE);
        row->mpi_setup = timer->flags & TIMER_MPI && model_is_mpi_setup(timer->name);
        add_figures(diff, row, timer->exclusive.mean, row->waits ? timer->exclusive.mean : 0,
                    (double)timer->calls / model->rank_count);
    }
    diff->runs_with[DIFF_TIMER]++;
    return rows;
}

static void add_paths(struct diff *diff, const struct model *model, struct diff_row *const *timers)
{
    struct below {
        double setup, waiting;
        const struct diff_row *row;
    };
    g_autofree struct below *nodes = g_new0(struct below, model->node_count);
    for (uint32_t i = model->node_count; i-- > 1;) {
        const struct model_node *node = &model->nodes[i];
        const struct diff_row *timer = timers[node->timer];
        if (timer->waits && !timer->mpi_setup)
            nodes[i].waiting = node->wall.mean;
        nodes[node->parent].setup += timer->mpi_setup ? node->wall.mean : nodes[i].setup;
        nodes[node->parent].waiting += nodes[i].waiting;
    }
    for (uint32_t i = 1; i < model->node_count; i++) {
        const struct model_node *node = &model->nodes[i];
        struct diff_row *row = path_row(diff, nodes[node->parent].row, timers[node->timer]);
        nodes[i].row = row;
        row->estimated |= (node->marks & MARK_ESTIMATED) != 0;
        add_figures(diff, row, MAX(node->wall.mean - nodes[i].setup, 0), nodes[i].waiting,
                    (double)node->calls / model->rank_count);
    }
    diff->runs_with[DIFF_PATH] += model->has_paths;
}

static void add_functions(struct diff *diff, const struct model *model, bool selected)
{
    for (uint32_t i = 0; i < model->function_count; i++) {
        const struct model_function *function = &model->functions[i];
        if (function->waiting)
            continue;
        struct diff_row *row = named_row(diff, DIFF_FUNCTION, function->name);
        row->selected = selected;
        add_figures(diff, row, function->time.mean, 0, (double)function->samples);
    }
    diff->runs_with[DIFF_FUNCTION] += model->function_count > 0;
}

static void add_whole_run(struct diff *diff, const struct model *model, bool selected)
{
    bool unfinished = problems_leave_gaps(model->run->problems);
    struct pauses pauses = pauses_of_model(model);
    bool paused = pauses.ranks->len;
    bool partial = pauses.by_signal || (paused && pauses.ranks->len < model->rank_count);
    pauses_clear(&pauses);
    double time = 0;
    for (uint32_t i = 0; i < model->rank_count; i++) {
        const struct model_rank *rank = &model->ranks[i];
        time = MAX(time, rank->wall - (rank->thread_count ? rank->threads[0].mpi_setup : 0));
        unfinished |= !ending_of_rank(rank, model->run->format).succeeded;
        partial |= rank->ending == IMAGE_RUNNING;
    }
    struct diff_row *row = named_row(diff, DIFF_RUN, "the whole run");
    row->selected = selected;
    add_figures(diff, row, time, 0, 1);

    struct diff_side *side = &diff->sides[current_side(diff)];
    side->mixed_commands |= side->command && strcmp(side->command, model->command) != 0;
    side->command = g_string_chunk_insert(diff->strings, model->command);
    side->least_ranks = side->runs ? MIN(side->least_ranks, model->rank_count) : model->rank_count;
    side->most_ranks = MAX(side->most_ranks, model->rank_count);
    side->unfinished += unfinished;
    side->paused += paused;
    side->partial += partial;
    side->runs++;
    diff->runs_with_time += model->has_time;
    diff->runs_with[DIFF_RUN]++;
}

void diff_add_run(struct diff *diff, const struct model *model)
{
    bool all_selected = true;
    for (uint32_t i = 0; i < model->timer_count; i++)
        all_selected &= model->timers[i].selected;
    g_autofree struct diff_row **timers = add_timers(diff, model);
    add_paths(diff, model, timers);
    add_functions(diff, model, all_selected);
    add_whole_run(diff, model, all_selected); /* last: it counts the run */
}
