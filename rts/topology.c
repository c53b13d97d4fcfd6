#include "rts/topology.h"

#include "base/ranges.h"
#include "rts/files.h"
#include "rts/identity.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static size_t stored_size(const struct topology *topology)
{
    return offsetof(struct topology, places) + topology->cpu_limit * sizeof topology->places[0];
}

/* hwloc's own plugins find devices, and would bring GPU runtimes and libstdc++ into the program.
 * Only the environment keeps them out; the program's is left as it is. */
static bool ask_hwloc(struct topology *topology)
{
    topology_loader *load = (topology_loader *)rts_plugin("hwloc", "tarry_hwloc_load");
    char **before = environ;
    size_t count = 0;
    while (before && before[count])
        count++;
    /* Never freed, since another thread may be reading it. */
    char **during = load ? rts_allocate((count + 2) * sizeof *during) : NULL;
    if (!during)
        return false;
    during[0] = "HWLOC_PLUGINS_PATH=/nonexistent";
    if (count)
        memcpy(during + 1, before, count * sizeof *during);
    environ = during;
    bool loaded = load(topology);
    if (environ == during)
        environ = before;
    return loaded;
}

static bool find(struct topology *topology, enum topology_effort effort)
{
    char path[PATH_MAX];
    if (rts_identity.world_size <= 1 || !rts_identity.job ||
        !rts_data_path(path, sizeof path, "notes/%" PRIx64 "-%s.topology", rts_identity.job, rts_host()))
        return effort != TOPOLOGY_IF_KNOWN && ask_hwloc(topology);

    size_t size = rts_read_text(path, (char *)topology, sizeof *topology);
    if (topology->cpu_limit && size == stored_size(topology) &&
        memchr(topology->cpu_model, 0, sizeof topology->cpu_model))
        return true;
    memset(topology, 0, size);
    int claim = effort == TOPOLOGY_IF_FIRST ? rts_create(path, O_WRONLY | O_EXCL) : -1;
    bool loaded = (claim >= 0 || effort == TOPOLOGY_ANYHOW) && ask_hwloc(topology);
    if (claim >= 0) {
        rts_write_all(claim, 0, topology, loaded ? stored_size(topology) : 0);
        close(claim);
    }
    return loaded;
}

const struct topology *rts_topology(enum topology_effort effort)
{
    static struct topology *known;
    struct topology *topology = __atomic_load_n(&known, __ATOMIC_ACQUIRE);
    if (topology)
        return topology;
    RTS_OWN_WORK;
    topology = rts_allocate(sizeof *topology);
    if (topology && find(topology, effort)) {
        __atomic_store_n(&known, topology, __ATOMIC_RELEASE);
        return topology;
    }
    rts_free(topology, sizeof *topology);
    return NULL;
}

void rts_places_of(const struct topology *topology, enum place_kind kind, const char *cpus, char *list,
                   size_t size)
{
    unsigned long bits[RTS_MAX_CPUS / LONG_WIDTH] = {0};
    for (struct number_range range; range_list_next(&cpus, &range);) {
        for (uint32_t cpu = range.first; cpu <= range.last && cpu < topology->cpu_limit; cpu++) {
            unsigned place = topology->places[cpu][kind] - 1U;
            if (place < RTS_MAX_CPUS)
                bits[place / LONG_WIDTH] |= 1UL << place % LONG_WIDTH;
        }
    }
    range_list_of_bits(list, size, bits, RTS_MAX_CPUS);
}
