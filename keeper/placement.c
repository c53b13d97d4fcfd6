#include "format/profile.h"
#include "keeper/hwloc/plugin.h"
#include "keeper/snapshot.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

/* Loading takes milliseconds, which a short serial run does not repay. NULL if it is not known. */
static const struct topology *topology_for(const struct image_header *image)
{
    static struct topology topology;
    static bool is_tried, is_loaded;
    uint64_t age =
        (uint64_t)image->latest[image->beats % 2].monotonic_ns - (uint64_t)image->start.monotonic_ns;
    if (!is_tried && (image->identity.mpi_init_ns || age > SECOND_NS)) {
        topology_loader *load = (topology_loader *)keeper_plugin("hwloc", "tarry_hwloc_load");
        is_loaded = load && load(&topology);
        is_tried = true;
    }
    return is_loaded ? &topology : NULL;
}

static char **remembered_cpus(struct member *member, uint32_t index)
{
    if (index >= member->thread_cpus_count) {
        uint32_t count = 2 * index + 1;
        char **more = reallocarray(member->thread_cpus, count, sizeof *more);
        if (!more)
            return NULL;
        memset(more + member->thread_cpus_count, 0, (count - member->thread_cpus_count) * sizeof *more);
        member->thread_cpus = more;
        member->thread_cpus_count = count;
    }
    return &member->thread_cpus[index];
}

static bool is_running(const struct image_thread *thread)
{
    return !thread->end && !(thread->flags & THREAD_TRACK);
}

static const char *known_cpus(const struct snapshot *snapshot, struct member *member,
                              const struct image_thread *thread, uint32_t index)
{
    char **seen = is_running(thread) ? remembered_cpus(member, index) : NULL;
    return seen && *seen ? *seen : snapshot_text(snapshot, thread->cpus);
}

/* A thread says where it may run when it starts and ends, but may be bound in between, and then killed. */
static const char *update_cpus(struct snapshot *snapshot, const struct visit *visit,
                               struct image_thread *thread, uint32_t index)
{
    static struct cpu_lister lister;
    char **seen = is_running(thread) ? remembered_cpus(visit->member, index) : NULL;
    bool shares_ids = visit->pid && (uint32_t)visit->pid == snapshot->image->identity.pid;
    if (seen && shares_ids && thread->tid &&
        sched_getaffinity((pid_t)thread->tid, sizeof lister.bits, (cpu_set_t *)lister.bits) == 0) {
        free(*seen);
        *seen = strdup(cpu_lister_list(&lister));
    }
    const char *cpus = known_cpus(snapshot, visit->member, thread, index);
    if (strcmp(cpus, snapshot_text(snapshot, thread->cpus)) != 0)
        thread->cpus = snapshot_add_string(snapshot, cpus);
    return cpus;
}

static void add_places(struct snapshot *snapshot, const struct topology *topology, const char *prefix,
                       const char *cpus)
{
    static const char *const keys[PLACE_KINDS] = {METADATA_PACKAGES, METADATA_NUMA_NODES, METADATA_CORES};
    for (enum place_kind kind = 0; kind < PLACE_KINDS; kind++) {
        unsigned long bits[MOST_CPUS / LONG_WIDTH] = {0};
        const char *rest = cpus;
        for (struct number_range range; range_list_next(&rest, &range);) {
            for (uint32_t cpu = range.first; cpu <= range.last && cpu < topology->cpu_limit; cpu++) {
                unsigned place = topology->places[cpu][kind] - 1U;
                if (place < MOST_CPUS)
                    bits[place / LONG_WIDTH] |= 1UL << place % LONG_WIDTH;
            }
        }
        char key[64], places[CPU_LIST_SIZE];
        snprintf(key, sizeof key, "%s%s", prefix, keys[kind]);
        range_list_of_bits(places, sizeof places, bits, MOST_CPUS);
        snapshot_add_metadata(snapshot, key, places);
    }
}

static void add_number(struct snapshot *snapshot, const char *key, uint32_t number)
{
    char text[16];
    snprintf(text, sizeof text, "%u", number);
    snapshot_add_metadata(snapshot, key, text);
}

static void add_cpus(unsigned long *bits, const char *cpus)
{
    for (struct number_range range; range_list_next(&cpus, &range);)
        for (uint32_t cpu = range.first; cpu <= range.last && cpu < MOST_CPUS; cpu++)
            bits[cpu / LONG_WIDTH] |= 1UL << cpu % LONG_WIDTH;
}

static void describe_process(struct snapshot *snapshot, const struct topology *topology, const char *cpus)
{
    struct image_metadata *pair;
    FOR_EACH_RECORD (pair, IMAGE_METADATA, snapshot)
        if (*cpus && strcmp(snapshot_text(snapshot, pair->key), METADATA_CPUS) == 0 &&
            strcmp(snapshot_text(snapshot, pair->value), cpus) != 0)
            pair->value = snapshot_add_string(snapshot, cpus);
    if (!topology)
        return;
    add_number(snapshot, METADATA_HOST_CPUS, topology->cpu_count);
    add_number(snapshot, METADATA_HOST_CORES, topology->place_counts[PLACE_CORE]);
    add_number(snapshot, METADATA_HOST_NUMA_NODES, topology->place_counts[PLACE_NUMA_NODE]);
    snapshot_add_metadata(snapshot, "CPU Type", topology->cpu_model);
    add_places(snapshot, topology, "", cpus);
}

static void describe_thread(struct snapshot *snapshot, const struct topology *topology, uint32_t index,
                            const char *cpus)
{
    char prefix[24], key[64];
    snprintf(prefix, sizeof prefix, "Thread %u ", index);
    snprintf(key, sizeof key, "%s" METADATA_CPUS, prefix);
    snapshot_add_metadata(snapshot, key, cpus);
    add_places(snapshot, topology, prefix, cpus);
}

/* The process may run where any of its threads may. */
void placement_describe(struct snapshot *snapshot, const struct visit *visit)
{
    const struct topology *topology = topology_for(snapshot->image);
    unsigned long bits[MOST_CPUS / LONG_WIDTH] = {0};
    uint32_t index = 0;
    struct image_thread *thread;
    FOR_EACH_RECORD (thread, IMAGE_THREAD, snapshot)
        add_cpus(bits, update_cpus(snapshot, visit, thread, index++));
    char process_cpus[CPU_LIST_SIZE];
    range_list_of_bits(process_cpus, sizeof process_cpus, bits, MOST_CPUS);
    describe_process(snapshot, topology, process_cpus);
    index = 0;
    FOR_EACH_RECORD (thread, IMAGE_THREAD, snapshot) {
        const char *cpus = known_cpus(snapshot, visit->member, thread, index);
        if (topology && *cpus && strcmp(cpus, process_cpus) != 0)
            describe_thread(snapshot, topology, index, cpus);
        index++;
    }
}
