#include "analyses/workload.h"

#include "reader/support/copy.h"

#include <math.h>

/* A thread outside OpenMP that works for less of the run than this is a helper, and no worker. */
static const double LEAST_WORK = 0.02;

static bool is_real_thread_of(const struct model_thread *thread, const struct model_rank *rank)
{
    return thread->context == rank->threads[0].context && !(thread->flags & THREAD_TRACK);
}

/* Outside its timers a thread of a pool waits, unless samples show that it ran. One of OpenMP's
 * only spins there. */
static double useful_time(const struct model_thread *thread)
{
    double active = thread->parallel > 0 ? thread->parallel : fmax(thread->timed, thread->sampled);
    return fmax(active - thread->mpi - thread->idle, 0);
}

static int by_start(const void *left, const void *right)
{
    const struct model_thread *a = *(const struct model_thread *const *)left;
    const struct model_thread *b = *(const struct model_thread *const *)right;
    return COMPARE(a->start, b->start);
}

struct lane {
    double end;
    guint worker;
};

static int by_end(const void *left, const void *right, void *unused G_GNUC_UNUSED)
{
    const struct lane *a = left, *b = right;
    return COMPARE(a->end, b->end);
}

/* A thread that starts after another has ended continues that one's work. */
static void add_lanes(GArray *workers, const GPtrArray *threads)
{
    GSequence *lanes = g_sequence_new(g_free);
    for (guint i = 0; i < threads->len; i++) {
        const struct model_thread *thread = threads->pdata[i];
        struct lane lane = {thread->start + thread->wall, workers->len};
        GSequenceIter *first = g_sequence_get_begin_iter(lanes);
        const struct lane *earliest = g_sequence_iter_is_end(first) ? NULL : g_sequence_get(first);
        if (earliest && earliest->end <= thread->start) {
            lane.worker = earliest->worker;
            g_sequence_remove(first);
        } else {
            g_array_append_vals(workers, &(struct worker){.thread = thread}, 1);
        }
        g_array_index(workers, struct worker, lane.worker).useful += useful_time(thread);
        g_sequence_insert_sorted(lanes, copy_bytes(&lane, sizeof lane), by_end, NULL);
    }
    g_sequence_free(lanes);
}

/* The threads other than the first that did any work, by their start. */
static GPtrArray *other_threads(const struct model_rank *rank)
{
    GPtrArray *threads = g_ptr_array_new();
    for (uint32_t i = 1; i < rank->thread_count; i++)
        if (is_real_thread_of(&rank->threads[i], rank) && useful_time(&rank->threads[i]) > 0)
            g_ptr_array_add(threads, (void *)&rank->threads[i]);
    g_ptr_array_sort(threads, by_start);
    return threads;
}

static double time_with_any_alive(const GPtrArray *threads)
{
    double covered = 0, end = 0;
    for (guint i = 0; i < threads->len; i++) {
        const struct model_thread *thread = threads->pdata[i];
        covered += fmax(thread->start + thread->wall - fmax(thread->start, end), 0);
        end = fmax(end, thread->start + thread->wall);
    }
    return covered;
}

/* Drops the helpers. Returns the busiest of the rest, or NULL. */
static struct worker *keep_workers(GArray *workers, const struct rank_load *load)
{
    for (guint i = workers->len; i-- > load->first_worker;) {
        const struct worker *worker = &g_array_index(workers, struct worker, i);
        if (worker->thread->parallel == 0 && worker->useful < LEAST_WORK * load->span)
            g_array_remove_index_fast(workers, i);
    }
    struct worker *busiest = NULL;
    for (guint i = load->first_worker; i < workers->len; i++) {
        struct worker *worker = &g_array_index(workers, struct worker, i);
        busiest = busiest && busiest->useful >= worker->useful ? busiest : worker;
    }
    return busiest;
}

/* `team` is the most threads that share a call path. A main thread that only starts the others and
 * joins them is no worker beside them: it continues the one that it waits for longest. */
static void add_workers(GArray *workers, const struct model_rank *rank, struct rank_load *load, uint32_t team)
{
    const struct model_thread *first = &rank->threads[0];
    struct worker own = {first, fmax(load->useful - first->idle, 0)};
    g_autoptr(GPtrArray) others = other_threads(rank);
    load->first_worker = workers->len;
    load->openmp = first->parallel > 0;
    if (others->len)
        add_lanes(workers, others);

    struct worker *busiest = keep_workers(workers, load);
    if (busiest)
        load->serial = fmax(load->useful - (load->openmp ? first->parallel : time_with_any_alive(others)), 0);
    if (!busiest || load->openmp || team > others->len || first->sampled - first->mpi > busiest->useful / 2)
        g_array_append_val(workers, own);
    else
        busiest->useful = fmax(busiest->useful, own.useful);
    load->worker_count = workers->len - load->first_worker;
}

const struct model_frame *workload_open_call(const struct model *model, const struct model_thread *thread)
{
    for (uint32_t i = 0; i < thread->stack_depth; i++)
        if (model->timers[thread->stack[i].timer].flags & TIMER_MPI)
            return &thread->stack[i];
    return NULL;
}

static double time_in_last_call(const struct model *model, const struct model_thread *thread)
{
    const struct model_frame *frame = workload_open_call(model, thread);
    return frame && !model_is_mpi_setup(model->timers[frame->timer].name) ? frame->elapsed : 0;
}

/* Where several threads call MPI, the one that spends most time there stands for the rank. */
static struct rank_load load_of(const struct model *model, const struct model_rank *rank)
{
    const struct model_thread *caller = &rank->threads[0];
    double setup = 0, io = 0;
    for (uint32_t i = 0; i < rank->thread_count; i++) {
        const struct model_thread *thread = &rank->threads[i];
        if (!is_real_thread_of(thread, rank))
            continue;
        setup += thread->mpi_setup;
        io = fmax(io, thread->io);
        if (thread->mpi - thread->mpi_setup > caller->mpi - caller->mpi_setup)
            caller = thread;
    }
    double span = fmax(rank->threads[0].wall - setup, 0), mpi = caller->mpi - caller->mpi_setup;
    return (struct rank_load){
        .span = span,
        .useful = CLAMP(span - mpi, 0, span),
        .collective = caller->mpi_collective,
        .point_to_point = fmax(mpi - caller->mpi_collective - caller->mpi_io, 0),
        .mpi_io = caller->mpi_io,
        .last_call = time_in_last_call(model, caller),
        .io = io,
    };
}

static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : 1;
}

static struct efficiency efficiency_of(double mean, double max, double runtime)
{
    return (struct efficiency){fmin(ratio(mean, runtime), 1), fmin(ratio(mean, max), 1),
                               fmin(ratio(max, runtime), 1)};
}

static void add_efficiencies(struct workload *workload)
{
    double sum = 0, max = 0;
    for (uint32_t i = 0; i < workload->worker_count; i++) {
        double useful = fmin(workload->workers[i].useful, workload->runtime);
        sum += useful;
        max = fmax(max, useful);
    }
    struct efficiency mpi =
        efficiency_of(workload->mean_useful, workload->ranks[workload->busiest].useful, workload->runtime);
    struct efficiency overall =
        workload->hybrid ? efficiency_of(sum / workload->worker_count, max, workload->runtime) : mpi;
    workload->mpi = mpi;
    workload->overall = overall;
    workload->threads = (struct efficiency){ratio(overall.parallel, mpi.parallel),
                                            ratio(overall.load_balance, mpi.load_balance),
                                            ratio(overall.communication, mpi.communication)};
}

struct workload workload_measure(const struct model *model)
{
    struct workload workload = {.ranks = g_new(struct rank_load, model->rank_count)};
    uint32_t team = 0;
    for (uint32_t i = 1; i < model->node_count; i++)
        team = MAX(team, model->nodes[i].threads);
    for (uint32_t i = 0; i < model->timer_count; i++)
        workload.uses_mpi |= model->timers[i].flags & TIMER_MPI && model->timers[i].calls;

    GArray *workers = g_array_sized_new(FALSE, FALSE, sizeof(struct worker), model->rank_count);
    double sum = 0;
    for (uint32_t i = 0; i < model->rank_count; i++) {
        struct rank_load *load = &workload.ranks[i];
        *load = load_of(model, &model->ranks[i]);
        add_workers(workers, &model->ranks[i], load, team);
        workload.hybrid |= load->worker_count > 1;
        workload.runtime = fmax(workload.runtime, load->span);
        if (load->useful > workload.ranks[workload.busiest].useful)
            workload.busiest = i;
        sum += load->useful;
    }
    workload.mean_useful = sum / model->rank_count;
    workload.worker_count = workers->len;
    workload.workers = (struct worker *)g_array_free(workers, FALSE);
    add_efficiencies(&workload);
    return workload;
}

void workload_clear(struct workload *workload)
{
    g_free(workload->ranks);
    g_free(workload->workers);
}

double workload_thread_time(const struct model *model)
{
    double total = 0;
    for (uint32_t i = 0; i < model->timer_count; i++)
        if (!(model->timers[i].flags & (TIMER_PARAMETER | TIMER_ASYNC)))
            total += model->timers[i].exclusive.sum;
    return total;
}

double workload_sampled_time(const struct model *model)
{
    double total = 0;
    for (uint32_t i = 0; i < model->function_count; i++)
        total += model->functions[i].waiting ? 0 : model->functions[i].time.sum;
    return total;
}
