/* Ranks that are each late in a different part of the program. Their totals look balanced, and even
 * the busiest waits in MPI, so only the parts show the causes. */
#include "analyses/findings/inquiry.h"

#include <math.h>

/* A part is uneven if its maximum is this many times its mean. */
static const double UNEVEN = 1.25;
/* With fewer, the spread of a function's time is that of chance. */
enum { LEAST_SAMPLES = 20 };

/* The uneven parts that have their maximum on one rank. */
struct latecomer {
    double cost;
    const char *name; /* of the part that adds most */
    const struct spread *time;
};

static void note_part(const struct model *model, struct latecomer *by_rank, const char *name,
                      const struct spread *time)
{
    if (time->max <= UNEVEN * time->mean)
        return;
    struct latecomer *late = &by_rank[model_find_rank(model, time->max_rank)];
    late->cost += time->max - time->mean;
    if (!late->time || time->max - time->mean > late->time->max - late->time->mean) {
        late->name = name;
        late->time = time;
    }
}

static void add_latecomer(struct inquiry *inquiry, const struct latecomer *late)
{
    uint32_t rank = late->time->max_rank;
    const char *where = inquiry_name(inquiry, late->name);
    const char *most = inquiry_time(inquiry, late->name, late->time->max);
    struct finding finding = {.saving = late->cost, .ranks = ranks_of_one(rank), .name = late->name};
    if (inquiry_is_on_one_rank(inquiry, late->time)) {
        finding.kind = "serial";
        finding.advice = SERIAL_ADVICE;
        inquiry_add(inquiry, finding, "A serial section",
                    "rank %u alone spends %s in %s, while the others wait in MPI", rank, most, where);
    } else {
        finding.kind = "imbalance";
        finding.advice = IMBALANCE_ADVICE;
        inquiry_add(inquiry, finding, "Load imbalance",
                    "rank %u spends %s in %s, the others %s, and they wait in MPI", rank, most, where,
                    inquiry_time(inquiry, late->name, inquiry_on_other_ranks(inquiry, late->time)));
    }
}

/* What the totals hide, the busiest rank must have waited. If it did not, the parts ran side by side,
 * as those of a master and its workers do. */
static bool add_latecomers(struct inquiry *inquiry, const struct latecomer *by_rank, double in_totals)
{
    const struct rank_load *busiest = &inquiry->workload->ranks[inquiry->workload->busiest];
    const struct latecomer *end = by_rank + inquiry->model->rank_count;
    double hidden = -in_totals;
    for (const struct latecomer *late = by_rank; late < end; late++)
        hidden += late->cost >= inquiry->least_saving ? late->cost : 0;
    if (hidden < inquiry->least_saving || hidden > busiest->collective + busiest->point_to_point -
                                                       busiest->last_call + inquiry->least_saving / 2)
        return false;
    for (const struct latecomer *late = by_rank; late < end; late++)
        if (late->time && late->cost >= inquiry->least_saving)
            add_latecomer(inquiry, late);
    inquiry->explained_waiting += hidden;
    return true;
}

bool inquire_phases(struct inquiry *inquiry, double in_totals)
{
    const struct model *model = inquiry->model;
    /* Times summed over threads or processes are no measure of how late a rank is. */
    if (inquiry->workload->hybrid || model->process_count > model->rank_count)
        return false;
    g_autofree struct latecomer *in_timers = g_new0(struct latecomer, model->rank_count);
    for (uint32_t i = 0; i < model->timer_count; i++)
        if (timer_is_computation(&model->timers[i]))
            note_part(model, in_timers, model->timers[i].name, &model->timers[i].own);
    if (add_latecomers(inquiry, in_timers, in_totals))
        return true;

    g_autofree struct latecomer *in_functions = g_new0(struct latecomer, model->rank_count);
    for (uint32_t i = 0; i < model->function_count; i++)
        if (!model->functions[i].waiting && model->functions[i].samples >= LEAST_SAMPLES)
            note_part(model, in_functions, model->functions[i].name, &model->functions[i].time);
    return add_latecomers(inquiry, in_functions, in_totals);
}
