/* Losses that are each too small for a finding, but not together. */
#include "analyses/findings/inquiry.h"

#include <math.h>

/* Of the runtime: what they must cost together, and what one must cost to be named. */
static const double LEAST_SUM = 0.20, LEAST_PART = 0.005;

static bool has_costly_finding(const struct inquiry *inquiry)
{
    for (guint i = 0; i < inquiry->findings->len; i++)
        if (!isnan(g_array_index(inquiry->findings, struct finding, i).saving))
            return true;
    return false;
}

void inquire_efficiency(struct inquiry *inquiry)
{
    if (has_costly_finding(inquiry) || inquiry->workload->uneven)
        return;
    const struct workload *workload = inquiry->workload;
    const struct rank_load *busiest = &workload->ranks[workload->busiest];
    /* As in the findings on messages, a call that never returned and the fault of other programs are left
     * out. */
    double in_mpi = busiest->collective + busiest->point_to_point + busiest->mpi_io;
    double returned = in_mpi > 0 ? fmax(1 - busiest->last_call / in_mpi, 0) : 0;
    double own = returned * inquiry_own_share(inquiry);
    const struct {
        const char *name;
        double time;
    } parts[] = {
        {"load imbalance", busiest->useful - workload->mean_useful},
        {"collectives", own * busiest->collective},
        {"other MPI calls", own * busiest->point_to_point},
        {"MPI-IO", returned * busiest->mpi_io},
        {"idle threads", (workload->mpi.parallel - workload->overall.parallel) * workload->runtime},
    };
    struct finding finding = {.kind = "low_efficiency", .advice = "Begin with the largest part."};
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        double share = parts[i].time / workload->runtime;
        finding.saving += parts[i].time;
        if (share >= LEAST_PART)
            g_string_append_printf(list, "%s%s %s", list->len ? ", " : "", parts[i].name,
                                   text_percent(share).text);
    }
    if (finding.saving > fmax(LEAST_SUM * workload->runtime, inquiry->jitter))
        inquiry_add(inquiry, finding, "Low parallel efficiency", "%s", list->str);
}
