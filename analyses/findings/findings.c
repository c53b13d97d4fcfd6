#include "analyses/findings/inquiry.h"

#include "format/mpi_calls.h"

#include <math.h>
#include <string.h>

/* A finding saves more than the scheduler's jitter, which is all that a program shows that does
 * little but start and end MPI. */
static const double JITTER = 30e3, JITTER_SHARE_OF_WALL = 0.2;
/* Other ranks with less than this share of one rank's time in a timer do not really run it. */
static const double SERIAL_TRACE = 0.02;

const char *inquiry_format(struct inquiry *inquiry, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_string_chunk_insert(inquiry->strings, text);
}

const char *inquiry_name(struct inquiry *inquiry, const char *name)
{
    if (name == inquiry->model->timers[0].name)
        return "code outside any timer";
    g_autofree char *brief = text_brief_name(name);
    return inquiry_format(inquiry, "`%s`", brief);
}

const char *inquiry_time(struct inquiry *inquiry, const char *name, double time)
{
    const struct model *model = inquiry->model;
    bool estimated = false;
    for (uint32_t i = 0; i < model->timer_count; i++)
        estimated |= model->timers[i].name == name && model->timers[i].marks & MARK_ESTIMATED;
    return inquiry_format(inquiry, "%s%s", estimated ? ESTIMATE_MARK : "", text_time(time).text);
}

const char *inquiry_call(struct inquiry *inquiry, const struct finding *finding)
{
    g_autofree char *call = text_brief_name(finding->call);
    const struct model_place *site = finding->site;
    if (!site)
        return inquiry_format(inquiry, "%s", call);
    if (site->line)
        return inquiry_format(inquiry, "%s at %s:%d", call, text_file_name(site->file), site->line);
    return inquiry_format(inquiry, "%s from %s", call, inquiry_name(inquiry, site->function));
}

double load_computing(const struct rank_load *load)
{
    return fmax(load->useful - fmax(load->io - load->mpi_io, 0), 0);
}

bool timer_is_computation(const struct model_timer *timer)
{
    return !(timer->flags & (TIMER_MPI | TIMER_IO | TIMER_IDLE | TIMER_PARAMETER | TIMER_ASYNC));
}

double inquiry_on_other_ranks(const struct inquiry *inquiry, const struct spread *time)
{
    return fmax(time->sum - time->max, 0) / (inquiry->model->rank_count - 1);
}

bool inquiry_is_on_one_rank(const struct inquiry *inquiry, const struct spread *time)
{
    return inquiry_on_other_ranks(inquiry, time) < SERIAL_TRACE * time->max;
}

struct phrase ranks_phrase(const GArray *ranks)
{
    return text_numbered("rank", (const uint32_t *)ranks->data, ranks->len);
}

GArray *ranks_of_one(uint32_t rank)
{
    return g_array_append_val(g_array_new(FALSE, FALSE, sizeof rank), rank);
}

const struct model_timer *inquiry_blame_call(const struct inquiry *inquiry, struct finding *finding,
                                             uint32_t mask, uint32_t flags,
                                             double (*weigh)(const struct spread *time))
{
    const struct model *model = inquiry->model;
    const struct model_timer *worst = NULL;
    for (const struct model_timer *timer = model->timers; timer < model->timers + model->timer_count;
         timer++) {
        if (!(timer->flags & TIMER_MPI) || (timer->flags & mask) != flags || model_is_mpi_setup(timer->name))
            continue;
        /* TAU's wait before each collective is part of that call. */
        if (!mpi_call_is(timer->name, CALL_TAU_SYNC) &&
            (!worst || weigh(&timer->inclusive) > weigh(&worst->inclusive)))
            worst = timer;
    }
    const struct model_call_site *worst_site = NULL;
    for (uint32_t i = 0; i < model->call_site_count; i++) {
        const struct model_call_site *site = &model->call_sites[i];
        if (&model->timers[site->timer] == worst &&
            (!worst_site || weigh(&site->time) > weigh(&worst_site->time)))
            worst_site = site;
    }
    finding->call = worst ? worst->name : NULL;
    finding->site = worst_site ? worst_site->place : NULL;
    return worst;
}

void inquiry_add(struct inquiry *inquiry, struct finding finding, const char *subject, const char *evidence,
                 ...)
{
    GString *text = g_string_new(subject);
    if (!isnan(finding.saving))
        finding.saving = fmin(finding.saving, inquiry->workload->runtime);
    finding.share = finding.saving / inquiry->workload->runtime;
    if (!isnan(finding.saving))
        g_string_append_printf(text, " costs %s (%s)", text_percent(finding.share).text,
                               text_time(finding.saving).text);
    g_string_append(text, ": ");
    va_list arguments;
    va_start(arguments, evidence);
    g_string_append_vprintf(text, evidence, arguments);
    va_end(arguments);
    finding.text = g_string_free(g_string_append_c(text, '.'), FALSE);
    if (!finding.ranks)
        finding.ranks = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_array_append_val(inquiry->findings, finding);
}

static void add_crowd(struct inquiry *inquiry)
{
    const struct placement *placement = inquiry->placement;
    const struct crowd *crowd = &placement->worst;
    bool threads = crowd->workers > crowd->ranks, costly = crowd->cost >= inquiry->least_saving;
    struct finding finding = {
        .kind = "shared_cores",
        .advice = threads ? "Start fewer threads, or give each rank more cores (mpirun --map-by slot:PE=N)."
                          : "Give each rank a core of its own.",
        .saving = costly ? crowd->cost : NAN,
        .ranks = g_array_ref(placement->sharing),
        .host = crowd->host,
    };
    const char *subject = costly ? "Sharing cores" : threads ? "Threads share cores" : "Ranks share cores";
    const char *who = threads
                          ? inquiry_format(inquiry, "%s of %s", text_counted(crowd->workers, "thread").text,
                                           text_counted(crowd->ranks, "rank").text)
                          : inquiry_format(inquiry, "%s", text_counted(crowd->ranks, "rank").text);
    const char *others =
        placement->sharing->len == crowd->ranks && crowd->ranks == inquiry->model->rank_count
            ? ""
            : inquiry_format(inquiry, "; this affects %s on %s", ranks_phrase(placement->sharing).text,
                             text_counted(placement->crowded_hosts, "host").text);
    g_autofree char *list = text_cut(crowd->list, 24);
    inquiry_add(inquiry, finding, subject, "%s run on %s%s (%s) of %s%s", who,
                crowd->hardware_threads ? "the hardware threads of " : "",
                text_counted(crowd->places, crowd->hardware_threads ? "core" : "CPU").text, list,
                *crowd->host ? crowd->host : "one host", others);
}

static void inquire_placement(struct inquiry *inquiry)
{
    const struct placement *placement = inquiry->placement;
    if (placement->sharing->len)
        add_crowd(inquiry);
    if (placement->unbound->len)
        inquiry_add(inquiry,
                    (struct finding){.kind = "unbound",
                                     .advice = "Bind them (mpirun --bind-to core).",
                                     .saving = NAN,
                                     .ranks = g_array_ref(placement->unbound)},
                    "Unbound ranks", "%s may move among all cores of the host",
                    ranks_phrase(placement->unbound).text);
    if (placement->across_numa->len)
        inquiry_add(
            inquiry,
            (struct finding){.kind = "numa",
                             .advice = "Keep each rank within one (mpirun --map-by numa --bind-to numa).",
                             .saving = NAN,
                             .ranks = g_array_ref(placement->across_numa)},
            "Ranks across NUMA nodes", "%s may run on several, far from the memory in use",
            ranks_phrase(placement->across_numa).text);
}

static int by_saving(const void *left, const void *right)
{
    double a = fmax(((const struct finding *)left)->saving, -1);
    double b = fmax(((const struct finding *)right)->saving, -1);
    return COMPARE(b, a);
}

static void clear_finding(void *item)
{
    struct finding *finding = item;
    g_free(finding->text);
    g_array_unref(finding->ranks);
}

GArray *findings_collect(const struct model *model, const struct workload *workload,
                         const struct placement *placement)
{
    double jitter = fmin(JITTER, JITTER_SHARE_OF_WALL * model->wall);
    struct inquiry inquiry = {
        .model = model,
        .workload = workload,
        .placement = placement,
        .least_saving = fmax(LEAST_SHARE * workload->runtime, jitter),
        .jitter = jitter,
        .findings = g_array_new(FALSE, FALSE, sizeof(struct finding)),
        .strings = g_string_chunk_new(1024),
    };
    g_array_set_clear_func(inquiry.findings, clear_finding);
    if (model->has_time && workload->runtime > 0) {
        if (workload->uneven)
            inquire_across_gaps(&inquiry);
        else
            inquire_ranks(&inquiry);
        inquire_threads(&inquiry);
        inquire_io(&inquiry);
        inquire_messages(&inquiry);
        inquire_placement(&inquiry);
        inquire_efficiency(&inquiry);
    }
    g_string_chunk_free(inquiry.strings);
    g_array_sort(inquiry.findings, by_saving);
    return inquiry.findings;
}
