/* Threads of one rank that wait for each other. */
#include "analyses/findings/inquiry.h"

#include <math.h>
#include <string.h>

struct uneven_region {
    const struct model_node *node;
    double slowest, mean; /* over its threads; means over the ranks that run it */
};

/* Compares the slowest thread with the mean in each outermost call path that several threads run.
 * Returns the sum of the differences. */
static double compare_regions(const struct model *model, struct uneven_region *worst)
{
    double *waiting = g_new0(double, model->node_count);
    bool *inside = g_new0(bool, model->node_count);
    for (uint32_t i = model->node_count; i-- > 1;) {
        const struct model_node *node = &model->nodes[i];
        if (model->timers[node->timer].flags & TIMER_IDLE)
            waiting[i] = node->inclusive;
        waiting[node->parent] += waiting[i];
    }
    double total = 0;
    for (uint32_t i = 1; i < model->node_count; i++) {
        const struct model_node *node = &model->nodes[i];
        uint32_t flags = model->timers[node->timer].flags;
        bool shared = node->threads > 1 && node->wall.ranks && !(flags & (TIMER_ASYNC | TIMER_PARAMETER));
        inside[i] = inside[node->parent] || shared;
        if (!shared || inside[node->parent] || flags & (TIMER_MPI | TIMER_IDLE))
            continue;
        struct uneven_region region = {node, node->wall.sum / node->wall.ranks,
                                       (node->inclusive - waiting[i]) / node->threads / node->wall.ranks};
        total += fmax(region.slowest - region.mean, 0) * node->wall.ranks / model->rank_count;
        if (!worst->node || region.slowest - region.mean > worst->slowest - worst->mean)
            *worst = region;
    }
    g_free(waiting);
    g_free(inside);
    return total;
}

/* For threads that share no timer, or come and go: their useful times, on the busiest rank. */
static void compare_workers(struct inquiry *inquiry, struct finding finding)
{
    const struct workload *workload = inquiry->workload;
    const struct rank_load *load = &workload->ranks[workload->busiest];
    const struct worker *workers = &workload->workers[load->first_worker], *busiest = workers;
    for (uint32_t i = 0; i < load->worker_count; i++)
        busiest = workers[i].useful > busiest->useful ? &workers[i] : busiest;
    double sum = 0;
    uint32_t count = 0;
    for (const struct worker *worker = workers; worker < workers + load->worker_count; worker++) {
        /* OpenMP ends the threads that a smaller team has no place for, so those did not wait. */
        if (worker == busiest || !load->openmp || !worker->comes_and_goes) {
            sum += worker->useful;
            count++;
        }
    }
    double most = busiest->useful - load->serial, mean = (sum - load->serial) / count;
    finding.saving = most - mean;
    if (count < 2 || finding.saving < inquiry->least_saving)
        return;
    uint32_t rank = inquiry->model->ranks[workload->busiest].rank;
    finding.ranks = ranks_of_one(rank);
    inquiry_add(inquiry, finding, "Thread imbalance",
                "thread %u of rank %u works for %s, against a mean of %s over its %s",
                busiest->thread->number, rank, text_time(most).text, text_time(mean).text,
                text_counted(count, "thread").text);
}

/* The worker that is furthest above the mean of its rank's. Sets finding->ranks if that rank stands out. */
static const char *blame_worker(struct inquiry *inquiry, struct finding *finding)
{
    const struct model *model = inquiry->model;
    double most = 0, sum = 0;
    uint32_t rank = 0, thread = 0;
    for (uint32_t r = 0; r < model->rank_count; r++) {
        const struct rank_load *load = &inquiry->workload->ranks[r];
        const struct worker *workers = &inquiry->workload->workers[load->first_worker];
        double total = 0, longest = 0;
        uint32_t number = 0;
        for (uint32_t i = 0; i < load->worker_count; i++) {
            double time =
                workers[i].useful - (workers[i].thread == model->ranks[r].threads ? load->serial : 0);
            total += time;
            number = time > longest ? workers[i].thread->number : number;
            longest = fmax(longest, time);
        }
        double excess = longest - total / load->worker_count;
        sum += excess;
        if (excess > most) {
            most = excess;
            rank = model->ranks[r].rank;
            thread = number;
        }
    }
    if (most < finding->saving / 2)
        return "";
    if (most * model->rank_count >= 1.5 * sum)
        finding->ranks = ranks_of_one(rank);
    return inquiry_format(inquiry, "; thread %u of rank %u stands out most", thread, rank);
}

static uint32_t most_workers(const struct inquiry *inquiry)
{
    uint32_t most = 0;
    for (uint32_t i = 0; i < inquiry->model->rank_count; i++)
        most = MAX(most, inquiry->workload->ranks[i].worker_count);
    return most;
}

static void find_imbalance(struct inquiry *inquiry)
{
    struct uneven_region worst = {0};
    struct finding finding = {
        .kind = "thread_imbalance",
        .advice = "Share this work out more evenly, or in smaller pieces (in OpenMP, schedule(dynamic)).",
        .saving = compare_regions(inquiry->model, &worst),
    };
    const struct rank_load *load = &inquiry->workload->ranks[inquiry->workload->busiest];
    bool successive =
        worst.node && worst.node->threads > (load->openmp ? most_workers(inquiry) : 2 * load->worker_count);
    if (!worst.node || successive) {
        compare_workers(inquiry, finding);
    } else if (finding.saving >= inquiry->least_saving) {
        finding.name = inquiry->model->timers[worst.node->timer].name;
        const char *who = blame_worker(inquiry, &finding);
        inquiry_add(inquiry, finding, "Thread imbalance",
                    "%s lasts %s, but its %s work for %s of that on average%s",
                    inquiry_name(inquiry, finding.name), text_time(worst.slowest).text,
                    text_counted(worst.node->threads, "thread").text, text_time(worst.mean).text, who);
    }
}

/* The timer with the most time of its own on paths that a single thread runs. */
static const char *blame_serial_timer(const struct model *model, double serial)
{
    double *time = g_new0(double, model->timer_count);
    bool *inside = g_new0(bool, model->node_count);
    uint32_t worst = 0;
    for (uint32_t i = 1; i < model->node_count; i++) {
        const struct model_node *node = &model->nodes[i];
        inside[i] = inside[node->parent] || node->threads > 1;
        if (!inside[i] && !(model->timers[node->timer].flags & (TIMER_MPI | TIMER_IDLE | TIMER_ASYNC)))
            time[node->timer] += node->exclusive;
        else if (node->threads > 1 && !inside[node->parent] &&
                 !(model->timers[node->timer].flags & TIMER_PARALLEL))
            time[model->nodes[node->parent].timer] -= node->wall.sum; /* spent in joining those threads */
    }
    for (uint32_t i = 1; i < model->timer_count; i++)
        time[i] -= model->timers[i].exclusive.sum - model->timers[i].own.sum;
    for (uint32_t i = 1; i < model->timer_count; i++)
        worst = time[i] > time[worst] ? i : worst;
    bool explains = time[worst] / model->rank_count >= serial / 2;
    g_free(time);
    g_free(inside);
    return explains ? model->timers[worst].name : NULL;
}

/* The function with the most samples outside any timer, where OpenMP's idle threads spin too. */
static const char *blame_serial_function(const struct model *model)
{
    g_autoptr(GHashTable) samples = g_hash_table_new(g_str_hash, g_str_equal);
    const char *worst = NULL;
    size_t most = 0;
    for (uint32_t i = 0; i < model->nodes[0].tally_count; i++) {
        const struct model_tally *tally = &model->nodes[0].tallies[i];
        if (tally->kind != TALLY_SAMPLE || strstr(text_file_name(tally->place->module), "omp.so"))
            continue;
        const char *function = tally->place->function;
        size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(samples, function)) + tally->count;
        g_hash_table_insert(samples, (void *)function, GSIZE_TO_POINTER(count));
        worst = count > most ? function : worst;
        most = MAX(most, count);
    }
    return worst;
}

static void find_serial_section(struct inquiry *inquiry)
{
    const struct model *model = inquiry->model;
    const struct rank_load *load = &inquiry->workload->ranks[inquiry->workload->busiest];
    struct finding finding = {
        .kind = "serial_threads",
        .advice = "Let the other threads share this work, or use more ranks with fewer threads.",
        .saving = load->serial * (load->worker_count - 1) / load->worker_count,
    };
    if (finding.saving < inquiry->least_saving)
        return;
    finding.name = blame_serial_timer(model, load->serial);
    if (!finding.name && load->openmp)
        finding.name = blame_serial_function(model);
    inquiry_add(inquiry, finding, "A serial section", "for %s only one of a rank's %s works%s%s",
                text_time(load->serial).text, text_counted(load->worker_count, "thread").text,
                finding.name ? ", chiefly in " : "", finding.name ? inquiry_name(inquiry, finding.name) : "");
}

void inquire_threads(struct inquiry *inquiry)
{
    if (!inquiry->workload->hybrid)
        return;
    find_imbalance(inquiry);
    find_serial_section(inquiry);
}
