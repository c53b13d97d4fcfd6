/* Load imbalance among ranks whose data covers different stretches. Only what holds whatever each rank did in
 * its gap counts. */
#include "analyses/findings/inquiry.h"

#include <math.h>

struct suspect {
    const char *name;
    double excess;
};

static void consider(struct suspect *worst, uint32_t rank, const char *name, const struct spread *time)
{
    if (time->max_rank == rank && time->max - time->mean > worst->excess)
        *worst = (struct suspect){name, time->max - time->mean};
}

/* The timer, or else the sampled function, in which the rank is furthest above the mean, by `least` or more.
 */
static const char *blame(const struct model *model, uint32_t rank, double least)
{
    struct suspect timer = {NULL, least}, function = {NULL, least};
    for (uint32_t i = 1; i < model->timer_count; i++)
        if (timer_is_computation(&model->timers[i]))
            consider(&timer, rank, model->timers[i].name, &model->timers[i].own);
    for (uint32_t i = 0; i < model->function_count; i++)
        if (!model->functions[i].waiting)
            consider(&function, rank, model->functions[i].name, &model->functions[i].time);
    return timer.name ? timer.name : function.name;
}

void inquire_across_gaps(struct inquiry *inquiry)
{
    const struct model *model = inquiry->model;
    const struct rank_load *loads = inquiry->workload->ranks, *end = loads + model->rank_count;
    const struct rank_load *heaviest = loads;
    for (const struct rank_load *load = loads; load < end; load++)
        heaviest = load_computing(load) > load_computing(heaviest) ? load : heaviest;
    double most = load_computing(heaviest), cost = 0, mean_gap = 0, most_useful = 0;
    double others_computing = -most, others_span = -heaviest->span;
    for (const struct rank_load *load = loads; load < end; load++) {
        cost += fmax(most - load_computing(load) - load->gap, 0) / model->rank_count;
        mean_gap += load->gap / model->rank_count;
        most_useful = fmax(most_useful, load->useful + load->gap);
        others_computing += load_computing(load);
        others_span += load->span;
    }
    /* The rank that seems busiest may only have waited for one whose work went unseen. */
    inquiry->explained_waiting += most_useful - loads[inquiry->workload->busiest].useful;
    if (cost < inquiry->least_saving || others_span <= 0)
        return;

    uint32_t rank = model->ranks[heaviest - loads].rank;
    struct finding finding = {.kind = "imbalance",
                              .advice = IMBALANCE_ADVICE,
                              .saving = cost,
                              .ranks = ranks_of_one(rank),
                              .name = blame(model, rank, mean_gap + cost / 4)};
    inquiry_add(inquiry, finding, "Load imbalance",
                "rank %u computes for %s of the time that its data covers, the others for %s of theirs%s%s; "
                "the cost holds whatever they did in the rest",
                rank, text_percent(most / heaviest->span).text,
                text_percent(others_computing / others_span).text,
                finding.name ? "; the largest part is " : "",
                finding.name ? inquiry_name(inquiry, finding.name) : "");
}
