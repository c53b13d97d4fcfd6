/* What is wrong with a run, in plain sentences. */
#ifndef TARRY_ANALYSES_FINDINGS_FINDINGS_H
#define TARRY_ANALYSES_FINDINGS_FINDINGS_H

#include "analyses/placement.h"

struct finding {
    const char *kind;               /* "imbalance", "slow_host" and so on: docs/commands.md lists them */
    char *text;                     /* one sentence with the evidence; users' names stand in `backticks` */
    const char *advice;             /* another, on what to try */
    double saving;                  /* microseconds that a fix could save; NAN where a profile cannot tell */
    double share;                   /* the same, of the workload's runtime */
    GArray *ranks;                  /* those at fault, as ascending uint32_t; empty if it is all of them */
    const char *name;               /* the timer or function at fault, in full; or NULL */
    const char *host;               /* or NULL */
    const char *call;               /* the MPI call in which the time is lost, or NULL */
    const struct model_place *site; /* where that is called; or NULL */
};

/* An array of struct finding, which unreferencing frees. The largest saving comes first, and those
 * without one last. The model outlives it. */
GArray *findings_collect(const struct model *model, const struct workload *workload,
                         const struct placement *placement);

#endif
