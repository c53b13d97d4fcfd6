/* Ranks that compute for longer than others: a serial section, a slow host or rank, or load imbalance. */
#include "analyses/findings/inquiry.h"

#include <math.h>
#include <stdlib.h>

/* A slow rank is slower in each timer that takes this share of its time, by factors this close. */
static const double LARGE_TIMER = 0.1, EVEN_SLOWDOWN = 1.25;
/* Slow communication must not hide an imbalance this stark, if it costs this part of what others must. */
static const double STARK_BALANCE = 0.7, STARK_DISCOUNT = 0.25;
enum { LEAST_SAMPLES = 5 };

/* The ranks nearer to the maximum than to the mean, and the rest. */
struct split {
    GArray *heavy;
    const struct model_rank *heaviest;
    double max, mean, heavy_mean, light_mean;
    bool serial_found; /* serial timers are then explained */
};

struct culprit {
    const char *name;
    const struct spread *time;
};

static struct split split_ranks(const struct inquiry *inquiry)
{
    const struct model *model = inquiry->model;
    struct split split = {.heavy = g_array_new(FALSE, FALSE, sizeof(uint32_t)), .heaviest = model->ranks};
    double sum = 0, heavy_sum = 0;
    for (uint32_t i = 0; i < model->rank_count; i++) {
        double time = load_computing(&inquiry->workload->ranks[i]);
        sum += time;
        if (time > split.max) {
            split.max = time;
            split.heaviest = &model->ranks[i];
        }
    }
    split.mean = sum / model->rank_count;
    for (uint32_t i = 0; i < model->rank_count; i++) {
        double time = load_computing(&inquiry->workload->ranks[i]);
        if (time >= (split.max + split.mean) / 2) {
            g_array_append_val(split.heavy, model->ranks[i].rank);
            heavy_sum += time;
        }
    }
    split.heavy_mean = heavy_sum / MAX(split.heavy->len, 1);
    split.light_mean = (sum - heavy_sum) / MAX(model->rank_count - split.heavy->len, 1);
    return split;
}

static int by_number(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return COMPARE(a, b);
}

static bool is_heavy(const struct split *split, uint32_t rank)
{
    return split->heavy->len && bsearch(&rank, split->heavy->data, split->heavy->len, sizeof rank, by_number);
}

static double excess(const struct split *split, const struct spread *time)
{
    return time && is_heavy(split, time->max_rank) ? time->max - time->mean : 0;
}

static bool is_serial(const struct inquiry *inquiry, const struct split *split, const struct spread *time)
{
    return time->max_rank == split->heaviest->rank && inquiry_is_on_one_rank(inquiry, time);
}

/* The timer with the most excess of its own; if that explains little, the innermost that does
 * explain the cost with its children. */
static struct culprit blame_timer(const struct inquiry *inquiry, const struct split *split, double cost)
{
    const struct model *model = inquiry->model;
    struct culprit own = {model->timers[0].name, NULL}, with_children = {0};
    for (const struct model_timer *timer = model->timers; timer < model->timers + model->timer_count;
         timer++) {
        if (!timer_is_computation(timer) || (split->serial_found && is_serial(inquiry, split, &timer->own)))
            continue;
        if (excess(split, &timer->own) > excess(split, own.time))
            own = (struct culprit){timer->name, &timer->own};
        if (timer > model->timers && excess(split, &timer->inclusive) >= 0.75 * cost &&
            (!with_children.time || timer->inclusive.sum < with_children.time->sum))
            with_children = (struct culprit){timer->name, &timer->inclusive};
    }
    return excess(split, own.time) < 0.6 * cost && with_children.time ? with_children : own;
}

static struct culprit blame_function(const struct model *model, const struct split *split, const char *except)
{
    struct culprit worst = {0};
    for (uint32_t i = 0; i < model->function_count; i++) {
        const struct model_function *function = &model->functions[i];
        if (!function->waiting && function->name != except && function->samples >= LEAST_SAMPLES &&
            excess(split, &function->time) > excess(split, worst.time))
            worst = (struct culprit){function->name, &function->time};
    }
    return worst;
}

static double weigh_waiting(const struct spread *time)
{
    return time->mean - time->min;
}

/* The end of "..., and they ...". */
static const char *blame_wait(struct inquiry *inquiry, struct finding *finding)
{
    const struct model_timer *call = inquiry_blame_call(inquiry, finding, 0, 0, weigh_waiting);
    if (call && weigh_waiting(&call->inclusive) >= finding->saving / 8)
        return inquiry_format(inquiry, "wait in %s", inquiry_call(inquiry, finding));
    finding->call = NULL;
    finding->site = NULL;
    return "finish early";
}

/* Returns the part of the cost that it explains. Where the other ranks have no work at all, the
 * work is badly shared out rather than serial, unless they never enter the timer. */
static double find_serial_section(struct inquiry *inquiry, const struct split *split, double cost)
{
    const struct model *model = inquiry->model;
    bool others_work = split->light_mean >= 0.1 * split->max;
    struct culprit worst = {0};
    double serial = 0;
    for (const struct model_timer *timer = model->timers + 1; timer < model->timers + model->timer_count;
         timer++) {
        if (!timer_is_computation(timer) || !is_serial(inquiry, split, &timer->own) ||
            (timer->own.ranks > 1 && !others_work))
            continue;
        serial += excess(split, &timer->own);
        if (is_serial(inquiry, split, &timer->inclusive) &&
            (!worst.time || timer->inclusive.max > worst.time->max))
            worst = (struct culprit){timer->name, &timer->inclusive};
    }
    struct culprit function = blame_function(model, split, NULL);
    if (serial < inquiry->least_saving && function.time && function.time->ranks == 1 && others_work &&
        is_serial(inquiry, split, function.time)) {
        worst = function;
        serial = excess(split, function.time);
    }
    if (!worst.time || serial < inquiry->least_saving)
        return 0;

    struct finding finding = {
        .kind = "serial",
        .advice = SERIAL_ADVICE,
        .saving = cost - serial < inquiry->least_saving || worst.time == function.time ? cost : serial,
        .ranks = ranks_of_one(split->heaviest->rank),
        .name = worst.name,
    };
    const char *wait = blame_wait(inquiry, &finding);
    inquiry_add(inquiry, finding, "A serial section", "rank %u alone spends %s in %s, while the others %s",
                split->heaviest->rank, inquiry_time(inquiry, worst.name, worst.time->max),
                inquiry_name(inquiry, worst.name), wait);
    return finding.saving;
}

/* The heavy ranks are those of one host, and each of its ranks is slower than all others. */
static bool is_slow_host(const struct inquiry *inquiry, const struct split *split, GArray *ranks)
{
    const struct model *model = inquiry->model;
    double least_here = INFINITY, most_elsewhere = 0;
    for (uint32_t i = 0; i < model->rank_count; i++) {
        double time = load_computing(&inquiry->workload->ranks[i]);
        if (g_str_equal(model->ranks[i].host, split->heaviest->host)) {
            g_array_append_val(ranks, model->ranks[i].rank);
            least_here = fmin(least_here, time);
        } else {
            most_elsewhere = fmax(most_elsewhere, time);
        }
    }
    return ranks->len > 1 && ranks->len < model->rank_count &&
           least_here - most_elsewhere >= (split->max - most_elsewhere) / 2 && least_here > most_elsewhere;
}

struct slowdown {
    uint32_t parts;
    double least, most;
};

static void note_slowdown(const struct inquiry *inquiry, const struct split *split, const struct spread *time,
                          struct slowdown *slowdown)
{
    if (time->max < LARGE_TIMER * split->max)
        return;
    double factor =
        time->max_rank == split->heaviest->rank ? time->max / inquiry_on_other_ranks(inquiry, time) : 1;
    slowdown->least = slowdown->parts ? fmin(slowdown->least, factor) : factor;
    slowdown->most = fmax(slowdown->most, factor);
    slowdown->parts++;
}

/* More work shows in some timers; a slower processor shows in all alike. */
static bool is_slow_rank(const struct inquiry *inquiry, const struct split *split)
{
    const struct model *model = inquiry->model;
    struct slowdown slowdown = {0};
    for (uint32_t i = 0; i < model->timer_count; i++)
        if (timer_is_computation(&model->timers[i]))
            note_slowdown(inquiry, split, &model->timers[i].own, &slowdown);
    return split->heavy->len == 1 && model->rank_count > 2 && slowdown.parts > 1 && slowdown.least > 1 &&
           isfinite(slowdown.most) && slowdown.most <= EVEN_SLOWDOWN * slowdown.least;
}

static const char *describe_excess(struct inquiry *inquiry, const struct split *split,
                                   struct finding *finding)
{
    struct culprit culprit = blame_timer(inquiry, split, finding->saving);
    struct culprit function = blame_function(inquiry->model, split, NULL);
    bool untimed = culprit.name == inquiry->model->timers[0].name;
    /* Samples count CPU time, which on a shared core is a part of the wall time. */
    double on_cpu = split->heaviest->cpu > 0 ? fmin(split->heaviest->cpu / split->max, 1) : 1;
    bool sampled =
        function.time && excess(split, function.time) >= (untimed ? 0.1 : 0.3) * on_cpu * finding->saving;
    if (sampled && untimed)
        culprit = function;
    const char *where = inquiry_name(inquiry, culprit.name);
    if (sampled && !g_str_equal(where, inquiry_name(inquiry, function.name)))
        where = inquiry_format(inquiry, "%s (chiefly in %s)", where, inquiry_name(inquiry, function.name));
    struct culprit next = blame_function(inquiry->model, split, function.name);
    if (sampled && untimed && excess(split, next.time) >= excess(split, function.time) / 2)
        where = inquiry_format(inquiry, "%s (ahead of %s)", where, inquiry_name(inquiry, next.name));
    finding->name = culprit.time ? culprit.name : NULL;
    if (untimed && culprit.time && !inquiry->model->function_count)
        finding->advice = "`tarry run --sample` names the functions that are at work there.";

    struct phrase ranks = ranks_phrase(finding->ranks);
    const char *wait = blame_wait(inquiry, finding);
    if (!culprit.time)
        return inquiry_format(inquiry, "the computing of %s takes %s, that of the others %s, and they %s",
                              ranks.text, text_time(split->heavy_mean).text,
                              text_time(split->light_mean).text, wait);
    const char *most = inquiry_time(inquiry, culprit.name, culprit.time->max);
    if (culprit.name == function.name)
        most = inquiry_format(inquiry, "%s of CPU time", most);
    else if (inquiry->workload->hybrid && culprit.time->max > split->max)
        most = inquiry_format(inquiry, "%s of thread time", most);
    const char *others = inquiry_time(inquiry, culprit.name, inquiry_on_other_ranks(inquiry, culprit.time));
    if (finding->ranks->len == 1 && !split->serial_found &&
        excess(split, culprit.time) < 0.6 * finding->saving)
        return inquiry_format(
            inquiry,
            "%s computes for %s, the others for %s, and they %s; the largest part is %s, with %s against %s",
            ranks.text, text_time(split->heavy_mean).text, text_time(split->light_mean).text, wait, where,
            most, others);
    if (finding->ranks->len == 1)
        return inquiry_format(inquiry, "%s spends %s in %s, the others %s, and they %s", ranks.text, most,
                              where, others, wait);
    return inquiry_format(inquiry,
                          "%s spend up to %s in %s, against a mean of %s; they compute for %s in all, the "
                          "others for %s, and those %s",
                          ranks.text, most, where, inquiry_time(inquiry, culprit.name, culprit.time->mean),
                          text_time(split->heavy_mean).text, text_time(split->light_mean).text, wait);
}

static void add_imbalance(struct inquiry *inquiry, const struct split *split, double cost)
{
    g_autoptr(GArray) on_host = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    bool slow_host = is_slow_host(inquiry, split, on_host);
    struct finding finding = {
        .kind = "imbalance",
        .advice = IMBALANCE_ADVICE,
        .saving = cost,
        .ranks = g_array_ref(slow_host ? on_host : split->heavy),
    };
    const char *evidence = describe_excess(inquiry, split, &finding), *host = split->heaviest->host;
    if (slow_host) {
        finding.kind = "slow_host";
        finding.host = host;
        finding.advice = "Check that host for other load or a lower clock; if its ranks have more to do, "
                         "even out the load imbalance.";
        inquiry_add(inquiry, finding, "One slow host", "on %s, %s", host, evidence);
    } else if (is_slow_rank(inquiry, split)) {
        finding.kind = "slow_rank";
        finding.host = host;
        finding.advice = "Share the work out more evenly; if it is even already, check that rank's core.";
        inquiry_add(inquiry, finding, "Load imbalance",
                    "%s; that one slow rank%s%s takes %.1f times as long in every large timer", evidence,
                    inquiry->model->host_count > 1 ? " on " : "", inquiry->model->host_count > 1 ? host : "",
                    split->max / split->light_mean);
    } else {
        inquiry_add(inquiry, finding, "Load imbalance", "%s", evidence);
    }
}

static void explain_totals(struct inquiry *inquiry, struct split split)
{
    double cost = split.max - split.mean;
    double serial = cost >= inquiry->least_saving ? find_serial_section(inquiry, &split, cost) : 0;
    split.serial_found = serial > 0;
    bool stark = split.mean < STARK_BALANCE * split.max && serial == 0 &&
                 cost >= fmax(STARK_DISCOUNT * inquiry->least_saving, inquiry->jitter);
    if (stark || cost - serial >= inquiry->least_saving)
        add_imbalance(inquiry, &split, cost - serial);
}

void inquire_ranks(struct inquiry *inquiry)
{
    struct split split = split_ranks(inquiry);
    if (!inquire_phases(inquiry, split.max - split.mean))
        explain_totals(inquiry, split);
    g_array_unref(split.heavy);
}
