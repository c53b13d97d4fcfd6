/* The host's packages, NUMA nodes and cores. One rank of each host asks hwloc, and leaves the answer
 * in a file for the others. */
#ifndef TARRY_RTS_TOPOLOGY_H
#define TARRY_RTS_TOPOLOGY_H

#include "rts/hwloc/plugin.h"

enum topology_effort {
    TOPOLOGY_IF_KNOWN, /* take what another rank has left */
    TOPOLOGY_IF_FIRST, /* or load it, if no other rank is about to */
    TOPOLOGY_ANYHOW,
};

/* NULL if it is not known yet. Not under the lock. */
const struct topology *rts_topology(enum topology_effort effort);
/* The places that hold any CPU of the list `cpus`, as a list. */
void rts_places_of(const struct topology *topology, enum place_kind kind, const char *cpus, char *list,
                   size_t size);

#endif
