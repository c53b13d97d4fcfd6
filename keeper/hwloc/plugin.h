/* What libtarry-hwloc.so offers. */
#ifndef TARRY_KEEPER_HWLOC_PLUGIN_H
#define TARRY_KEEPER_HWLOC_PLUGIN_H

#include "base/cpus.h"

#include <stdbool.h>

enum place_kind { PLACE_PACKAGE, PLACE_NUMA_NODE, PLACE_CORE, PLACE_KINDS };

/* The little that a profile needs of a host's topology. */
struct topology {
    uint32_t cpu_count, place_counts[PLACE_KINDS];
    uint32_t cpu_limit; /* above the highest CPU's number */
    char cpu_model[108];
    uint16_t places[MOST_CPUS][PLACE_KINDS]; /* by CPU: 1 + hwloc's logical index, or 0 */
};

typedef bool topology_loader(struct topology *topology);
__attribute__((visibility("default"))) topology_loader tarry_hwloc_load;

#endif
