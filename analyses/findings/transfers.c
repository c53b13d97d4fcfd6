/* Time lost in moving data. For messages only what the busiest rank loses counts: the other ranks'
 * waits for that one are load imbalance. */
#include "analyses/files.h"
#include "analyses/findings/inquiry.h"
#include "format/mpi_calls.h"

#include <math.h>

enum { SMALL_BYTES = 1024, MANY_CALLS = 1000, SLOW_CALL_MICROSECONDS = 1000 };

/* With less of the CPUs than this, each MPI call may lose a time slice to other programs. */
static const double STARVED = 0.6, TIME_SLICE = 5e3;
/* Waiting of this many times the least saving is listed, even where other processes explain most. */
static const double GLARING = 2.5;

/* What every rank pays; the mean only breaks ties, as among calls that some ranks never make. */
static double weigh_common(const struct spread *time)
{
    return time->min + time->mean / 2;
}

/* Of the CPU time that the ranks on the busiest one's host were ready to use, the share that they got.
 * A rank that gives up its CPU in MPI to another program gets it back late, so all waits grow. */
static double share_of_cpus(const struct inquiry *inquiry)
{
    const struct model *model = inquiry->model;
    const char *host = model->ranks[inquiry->workload->busiest].host;
    double cpu = 0, wanted = 0, longest = 0;
    for (uint32_t i = 0; i < model->rank_count; i++) {
        if (!model->ranks[i].sleep_known || !g_str_equal(model->ranks[i].host, host))
            continue;
        double awake = inquiry->workload->ranks[i].span - model->ranks[i].working_sleep;
        cpu += model->ranks[i].working_cpu;
        wanted += awake;
        longest = fmax(longest, awake);
    }
    if (inquiry->placement->sharing->len)
        wanted = fmin(wanted, inquiry->placement->worst.places * longest);
    /* Ranks that were not read take CPUs too. */
    return model->rank_count >= model->run->world_size && cpu < STARVED * wanted ? cpu / wanted : 1;
}

double inquiry_own_share(const struct inquiry *inquiry)
{
    const struct model *model = inquiry->model;
    const struct rank_load *busiest = &inquiry->workload->ranks[inquiry->workload->busiest];
    double calls = 0;
    for (uint32_t i = 0; i < model->timer_count; i++)
        calls += model->timers[i].flags & TIMER_MPI ? (double)model->timers[i].calls / model->rank_count : 0;
    return fmax(share_of_cpus(inquiry),
                1 - calls * TIME_SLICE / (busiest->collective + busiest->point_to_point));
}

static const char *caveat(const struct inquiry *inquiry)
{
    if (inquiry_own_share(inquiry) < 1)
        return "; other processes take their CPUs, and the cost leaves that part out";
    return inquiry->placement->sharing->len ? "; ranks that share cores make this worse" : "";
}

/* Negative if unknown. */
static double bytes_per_call(const struct model *model, const struct model_timer *timer)
{
    uint64_t calls = 0, bytes = 0;
    for (uint32_t i = 0; i < model->call_site_count; i++) {
        if (&model->timers[model->call_sites[i].timer] == timer) {
            calls += model->call_sites[i].calls;
            bytes += model->call_sites[i].bytes;
        }
    }
    return calls ? (double)bytes / calls : -1;
}

static void add_collective(struct inquiry *inquiry, double cost)
{
    struct finding finding = {.kind = "collective", .saving = cost};
    const struct model_timer *timer =
        inquiry_blame_call(inquiry, &finding, TIMER_COLLECTIVE | TIMER_IO, TIMER_COLLECTIVE, weigh_common);
    if (!timer)
        return;
    uint64_t calls = timer->calls / MAX(timer->inclusive.ranks, 1);
    double bytes = bytes_per_call(inquiry->model, timer);
    bool quick = timer->inclusive.sum < (double)timer->calls * SLOW_CALL_MICROSECONDS;
    if (bytes > 64 * SMALL_BYTES)
        finding.advice = "Move less data, or overlap it with work by a non-blocking collective.";
    else if (quick)
        finding.advice = "Call it less often, or combine several calls into one.";
    else
        finding.advice =
            "The ranks probably take turns at being late; `tarry run --trace` and `tarry waits` show who.";
    finding.name = timer->name;
    inquiry_add(inquiry, finding, "Time in collectives", "ranks spend %s on average in %s, in %s%s%s",
                text_time(timer->inclusive.mean).text, inquiry_call(inquiry, &finding),
                text_counted(calls, "call").text,
                bytes > 0 ? inquiry_format(inquiry, " of %s", text_bytes(bytes).text) : "", caveat(inquiry));
}

struct traffic {
    double messages, bytes;
    double small;
};

static struct traffic count_traffic(const struct model *model)
{
    struct traffic traffic = {0};
    for (uint32_t i = 0; i < model->rank_count; i++) {
        traffic.messages += model->ranks[i].messages_sent;
        traffic.bytes += model->ranks[i].bytes_sent;
    }
    for (uint32_t i = 0; i < model->event_count && traffic.messages == 0; i++) {
        if (g_str_equal(model->events[i].name, "Message size sent to all nodes")) {
            traffic.messages = model->events[i].moments.count;
            traffic.bytes = traffic.messages * model->events[i].moments.mean;
        }
    }
    /* A few large messages must not hide many small ones, so ask the histograms where there are any. */
    for (uint32_t i = 0; i < model->call_site_count; i++) {
        const struct model_call_site *site = &model->call_sites[i];
        if (mpi_call_is(model->timers[site->timer].name, CALL_SENDS))
            for (unsigned size = SIZE_CLASS_EMPTY; size < image_size_class(SMALL_BYTES); size++)
                traffic.small += site->sizes[size];
    }
    if (traffic.bytes < SMALL_BYTES * traffic.messages)
        traffic.small = traffic.messages;
    traffic.small = fmin(traffic.small, traffic.messages);
    return traffic;
}

static void add_point_to_point(struct inquiry *inquiry, double cost)
{
    const struct model *model = inquiry->model;
    struct finding finding = {.saving = cost};
    const struct model_timer *timer =
        inquiry_blame_call(inquiry, &finding, TIMER_COLLECTIVE | TIMER_IO, 0, weigh_common);
    if (!timer)
        return;
    finding.name = timer->name;
    struct traffic traffic =
        mpi_call_is(timer->name, CALL_MESSAGES) ? count_traffic(model) : (struct traffic){0};
    double per_rank = traffic.messages / model->rank_count;
    struct phrase size = text_bytes(traffic.bytes / fmax(traffic.messages, 1));
    const char *where =
        inquiry_format(inquiry, "%s on average in %s%s", text_time(timer->inclusive.mean).text,
                       inquiry_call(inquiry, &finding), caveat(inquiry));
    if (per_rank >= MANY_CALLS && traffic.small >= 0.8 * traffic.messages &&
        cost < per_rank * SLOW_CALL_MICROSECONDS) {
        finding.kind = "small_messages";
        finding.advice = "Pack them into fewer, larger ones.";
        inquiry_add(inquiry, finding, "Sending many small messages", "ranks send %s of %s, and spend %s",
                    text_counted((uint64_t)traffic.small, "message").text,
                    traffic.bytes < SMALL_BYTES * traffic.messages ? size.text : "under 1 KiB", where);
        return;
    }
    finding.kind = "messages";
    finding.advice =
        "`tarry mpi` shows the traffic; `tarry run --trace` and `tarry waits` show who waits for whom.";
    if (traffic.messages > 0)
        inquiry_add(inquiry, finding, "Waiting for messages", "ranks send %s of %s, and spend %s",
                    text_counted((uint64_t)traffic.messages, "message").text, size.text, where);
    else
        inquiry_add(inquiry, finding, "Waiting in MPI", "ranks spend %s", where);
}

/* By how much the data of a rank that may have gone on lags behind the newest, at most. */
static double longest_lag(const struct inquiry *inquiry)
{
    double lag = 0;
    for (uint32_t i = 0; i < inquiry->model->rank_count; i++)
        if (inquiry->model->ranks[i].ending == IMAGE_RUNNING)
            lag = fmax(lag, inquiry->workload->ranks[i].lag);
    return lag;
}

/* Where a rank stopped outside MPI, the others only waited for it, and the run's ending says so. */
static void find_hang(struct inquiry *inquiry)
{
    const struct model *model = inquiry->model;
    const struct model_frame *longest = NULL;
    double lag = longest_lag(inquiry);
    g_autoptr(GArray) ranks = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t i = 0; i < model->rank_count; i++) {
        const struct model_rank *rank = &model->ranks[i];
        const struct model_frame *call = workload_open_call(model, rank->threads);
        if (!call && !(rank->flags & IMAGE_MPI_FINALIZED))
            return;
        /* Calls that were seen at different moments need not have been open at once. */
        if (call && call->elapsed < 2 * lag)
            return;
        if (!call || model_is_mpi_setup(model->timers[call->timer].name) ||
            call->elapsed < inquiry->least_saving)
            continue;
        g_array_append_val(ranks, rank->rank);
        longest = longest && longest->elapsed >= call->elapsed ? longest : call;
    }
    if (!longest)
        return;
    struct finding finding = {
        .kind = "hang",
        .advice = "No rank was left outside MPI, so look for a deadlock or a message that is never sent.",
        .saving = longest->elapsed,
        .ranks = g_array_ref(ranks),
        .name = model->timers[longest->timer].name,
        .call = model->timers[longest->timer].name,
    };
    inquiry_add(inquiry, finding, "A wait that did not end",
                "%s had not returned from MPI, after up to %s in %s", ranks_phrase(ranks).text,
                text_time(longest->elapsed).text, inquiry_call(inquiry, &finding));
}

void inquire_messages(struct inquiry *inquiry)
{
    find_hang(inquiry);
    const struct workload *workload = inquiry->workload;
    const struct rank_load *busiest = &workload->ranks[workload->busiest];
    double in_mpi = busiest->collective + busiest->point_to_point;
    if (in_mpi <= 0)
        return;
    /* Where ranks share cores, the time that others spend computing on its core shows as MPI. */
    double for_a_core = fmax(inquiry->placement->worst.least_runtime - busiest->useful, 0);
    double scale =
        fmax(in_mpi - busiest->last_call - fmax(for_a_core, inquiry->explained_waiting), 0) / in_mpi;
    double own = inquiry_own_share(inquiry), usual = LEAST_SHARE * workload->runtime;
    double least = fmax(inquiry->least_saving, usual / fmax(own, 1 / GLARING));
    if (scale * busiest->collective >= least)
        add_collective(inquiry, own * scale * busiest->collective);
    if (scale * busiest->point_to_point >= least)
        add_point_to_point(inquiry, own * scale * busiest->point_to_point);
}

static const struct model_timer *slowest_io_timer(const struct model *model)
{
    const struct model_timer *worst = NULL;
    for (const struct model_timer *timer = model->timers; timer < model->timers + model->timer_count; timer++)
        if ((timer->flags & TIMER_IO || g_str_equal(timer->group, "TAU_IO")) &&
            (!worst || timer->exclusive.max > worst->exclusive.max))
            worst = timer;
    return worst;
}

static double weigh_slowest(const struct spread *time)
{
    return time->max;
}

static const char *describe_file(struct inquiry *inquiry, struct finding *finding)
{
    g_autoptr(GArray) files = files_list(inquiry->model);
    const struct file_use *file = files->len ? &g_array_index(files, struct file_use, 0) : NULL;
    if (!file || file->time < finding->saving / 4)
        return "";
    double bytes = (double)file->bytes_read + file->bytes_written;
    uint64_t transfers = file->reads + file->writes;
    if (transfers >= MANY_CALLS && bytes < 4.0 * SMALL_BYTES * transfers)
        finding->advice = "Read and write in larger pieces.";
    g_autofree char *path = text_cut(file->path, 60);
    return inquiry_format(inquiry, "; %s takes longest, with %s in %s", path, text_bytes(bytes).text,
                          text_counted(transfers + file->other_calls, "call").text);
}

void inquire_io(struct inquiry *inquiry)
{
    const struct model *model = inquiry->model;
    const struct model_timer *timer = slowest_io_timer(model);
    if (!timer)
        return;
    struct spread io = {0};
    double gaps = 0;
    for (uint32_t i = 0; i < model->rank_count; i++) {
        double time = inquiry->workload->ranks[i].io;
        io.sum += time;
        gaps += inquiry->workload->ranks[i].gap;
        if (time > io.max) {
            io.max = time;
            io.max_rank = model->ranks[i].rank;
        }
    }
    if (!(timer->flags & TIMER_IO))
        io = timer->exclusive;
    if (io.max < inquiry->least_saving)
        return;

    if (timer->flags & TIMER_IO)
        inquiry->explained_waiting += io.max - inquiry->workload->ranks[inquiry->workload->busiest].io;
    double others = (io.sum - io.max) / MAX(model->rank_count - 1, 1);
    bool lopsided = model->rank_count > 1 && others + gaps / (model->rank_count - 1) < io.max / 2;
    struct finding finding = {
        .kind = "io",
        .advice =
            lopsided ? "Let all ranks share it, or overlap it with work." : "Move less data, or less often.",
        .saving = io.max,
        .ranks = lopsided ? ranks_of_one(io.max_rank) : NULL,
        .name = timer->name,
    };
    const char *where = inquiry_name(inquiry, timer->name);
    if (timer->flags & TIMER_MPI && inquiry_blame_call(inquiry, &finding, TIMER_IO, TIMER_IO, weigh_slowest))
        where = inquiry_call(inquiry, &finding);
    const char *file = describe_file(inquiry, &finding);
    if (model->rank_count == 1)
        inquiry_add(inquiry, finding, "I/O", "most of it is in %s%s", where, file);
    else
        inquiry_add(inquiry, finding, "I/O", "rank %u spends %s on it and the others %s, chiefly in %s%s",
                    io.max_rank, text_time(io.max).text, text_time(others).text, where, file);
}
