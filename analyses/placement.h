/* Where ranks and threads were allowed to run. Each rank's own lists are in struct model_rank. */
#ifndef TARRY_ANALYSES_PLACEMENT_H
#define TARRY_ANALYSES_PLACEMENT_H

#include "analyses/workload.h"

/* More workers than places, among those that are confined to one set of CPUs or cores. */
struct crowd {
    const char *host, *list;
    uint32_t places, workers, ranks;
    bool hardware_threads; /* the list is of cores, and each worker can have a hardware thread */
    double cost;           /* microseconds; 0 if the workers did not keep the CPUs busy, or nothing says */
    double least_runtime;  /* their computing, shared out over the places */
};

/* The arrays hold ascending rank numbers, as uint32_t. */
struct placement {
    GArray *sharing; /* with a worker in some crowd */
    struct crowd worst;
    uint32_t crowded_hosts;
    GArray *unbound;     /* free to run on all of a host that has other ranks */
    GArray *across_numa; /* in a run of several ranks */
};

struct placement placement_examine(const struct model *model, const struct workload *workload);
void placement_clear(struct placement *placement);

#endif
