#include "keeper/hwloc/plugin.h"

#include <hwloc.h>
#include <stdio.h>

static void describe(struct topology *result, hwloc_topology_t topology)
{
    static const hwloc_obj_type_t types[PLACE_KINDS] = {HWLOC_OBJ_PACKAGE, HWLOC_OBJ_NUMANODE,
                                                        HWLOC_OBJ_CORE};
    for (int kind = 0; kind < PLACE_KINDS; kind++) {
        for (hwloc_obj_t place = NULL; (place = hwloc_get_next_obj_by_type(topology, types[kind], place));) {
            result->place_counts[kind]++;
            for (int cpu = -1; (cpu = hwloc_bitmap_next(place->cpuset, cpu)) >= 0 && cpu < MOST_CPUS;)
                if (!result->places[cpu][kind])
                    result->places[cpu][kind] = (uint16_t)(place->logical_index + 1);
        }
    }
    hwloc_const_cpuset_t cpus = hwloc_topology_get_topology_cpuset(topology);
    result->cpu_count = (uint32_t)hwloc_bitmap_weight(cpus);
    result->cpu_limit =
        hwloc_bitmap_last(cpus) < MOST_CPUS ? (uint32_t)hwloc_bitmap_last(cpus) + 1 : MOST_CPUS;
    hwloc_obj_t package = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PACKAGE, 0);
    const char *model = package ? hwloc_obj_get_info_by_name(package, "CPUModel") : NULL;
    snprintf(result->cpu_model, sizeof result->cpu_model, "%s", model ? model : "");
}

bool tarry_hwloc_load(struct topology *result)
{
    /* Without DONT_CHANGE_BINDING, loading moves the calling thread from CPU to CPU. Disallowed
     * CPUs are kept so that all ranks of a host number its cores alike. */
    unsigned long flags = HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED;
#if HWLOC_API_VERSION >= 0x00020500
    flags |= HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING;
#endif
#if HWLOC_API_VERSION >= 0x00020800
    flags |=
        HWLOC_TOPOLOGY_FLAG_NO_DISTANCES | HWLOC_TOPOLOGY_FLAG_NO_MEMATTRS | HWLOC_TOPOLOGY_FLAG_NO_CPUKINDS;
#endif
    hwloc_topology_t topology;
    if (hwloc_topology_init(&topology) != 0)
        return false;
    bool loaded = hwloc_topology_set_flags(topology, flags) == 0 && hwloc_topology_load(topology) == 0;
    if (loaded)
        describe(result, topology);
    hwloc_topology_destroy(topology);
    return loaded;
}
