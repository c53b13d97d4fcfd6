#include "profiler/tree.h"

#include "profiler/economy.h"
#include "profiler/strings.h"
#include "rts/counters.h"

enum { USUAL_DEPTH = 128, DEPTH_SHIFT = 16, BORROWED_PATHS = 64 };

struct borrowed_path {
    tarry_parent parent;
    const struct image_node *under;
    struct image_node *copy;
};

static bool frozen;

void tarry_freeze(int freeze)
{
    __atomic_store_n(&frozen, freeze != 0, __ATOMIC_RELAXED);
}

uint32_t tree_depth_limit(void)
{
    long asked = rts_settings.callpath_depth;
    return asked < USUAL_DEPTH ? USUAL_DEPTH : asked < IMAGE_MAX_DEPTH ? (uint32_t)asked : IMAGE_MAX_DEPTH;
}

static uint32_t depth_of(const struct image_node *node)
{
    return node->flags >> DEPTH_SHIFT;
}

static uint32_t node_size(void)
{
    return (uint32_t)(sizeof(struct image_node) + rts_counter_count * sizeof(struct image_counter_sums));
}

struct image_node *tree_node(const struct thread *thread, uint32_t id)
{
    return (struct image_node *)((char *)roster_item(&thread->node_runs, (id - 1) / NODES_IN_RUN) +
                                 (id - 1) % NODES_IN_RUN * node_size());
}

static uint64_t hash_of(const void *node)
{
    return lookup_spread(((const struct image_node *)node)->key);
}

static uint32_t way_of_timing(const struct thread *thread, uint32_t timer)
{
    if (rts_counter_count || rts_settings.track_heap)
        return NODE_SLOW;
    return (rts_clock_is_counter ? 0 : NODE_KERNEL_CLOCK) | (thread->trace ? NODE_TRACED : 0) |
           (timer <= KEY_TIMER_MASK && economy_applies(timer) ? NODE_WATCHED : 0);
}

/* Under the lock. */
static struct image_node *add(struct thread *thread, uint64_t key, uint32_t depth)
{
    uint32_t count = thread->node_supply.taken;
    bool has_room =
        count < KEY_TIMER_MASK - 1 &&
        lookup_make_room(&thread->nodes, hash_of, thread->on_side_stack ? LOOKUP_OWN : LOOKUP_IDLE) &&
        (count % NODES_IN_RUN || roster_make_room(&thread->node_runs));
    if (thread == profiler_self.thread)
        profiler_self.nodes = thread->nodes;
    struct image_node *node =
        has_room ? thread_take_item(thread, &thread->node_supply, IMAGE_NODES, node_size()) : NULL;
    if (!node)
        return profiler_out_of_memory();
    if (count % NODES_IN_RUN == 0)
        roster_add(&thread->node_runs, node);
    node->id = count + 1;
    node->flags = depth << DEPTH_SHIFT | way_of_timing(thread, (uint32_t)key);
    node->shortest = UINT64_MAX;
    __atomic_store_n(&node->key, key, __ATOMIC_RELEASE);
    if (node->id != NODE_ROOT)
        lookup_add(&thread->nodes, node, hash_of(node));
    return node;
}

static struct image_node *find_or_add(struct thread *thread, uint64_t key, uint32_t depth)
{
    RTS_LOCKED;
    struct image_node *node = timing_find_node(&thread->nodes, key);
    return node ? node : add(thread, key, depth);
}

struct image_node *tree_add_root(struct thread *thread)
{
    return add(thread, IMAGE_ROOT_TIMER, 0);
}

struct image_node *tree_child(struct thread *thread, const struct image_node *parent, uint32_t timer)
{
    if (parent->key & KEY_DETACHED || depth_of(parent) == tree_depth_limit())
        return NULL;
    uint64_t key = (uint64_t)parent->id << 32 | timer;
    struct image_node *node = timing_find_node(&thread->nodes, key);
    if (node || __atomic_load_n(&frozen, __ATOMIC_RELAXED) ||
        thread->node_supply.taken > rts_settings.max_paths)
        return node;
    return find_or_add(thread, key, depth_of(parent) + 1);
}

struct image_node *tree_detached(struct thread *thread, uint32_t timer)
{
    struct image_node *node = timing_find_node(&thread->nodes, KEY_DETACHED | timer);
    return node ? node : find_or_add(thread, KEY_DETACHED | timer, 0);
}

/* Under the lock. The path begins at the last root on it, and leaves half the depth for real calls. */
static struct image_node *copy_path(struct thread *thread, const struct image_node *under,
                                    const struct thread *owner, uint32_t id)
{
    const struct image_node *original = tree_node(owner, id);
    uint32_t timer = original->key & KEY_TIMER_MASK;
    if (timer == IMAGE_ROOT_TIMER)
        return tree_child(thread, under, KEY_BORROWED | timer);
    struct image_node *above =
        copy_path(thread, under, owner, original->key >> 32 ? original->key >> 32 : NODE_ROOT);
    return above && depth_of(above) < tree_depth_limit() / 2 ? tree_child(thread, above, KEY_BORROWED | timer)
                                                             : above;
}

struct image_node *tree_borrow(struct thread *thread, const struct image_node *under, tarry_parent parent)
{
    size_t place = lookup_spread(parent + under->id * UINT64_C(0x10001)) >> 32 & (BORROWED_PATHS - 1);
    struct borrowed_path *known = thread->borrowed_paths ? &thread->borrowed_paths[place] : NULL;
    if (known && known->parent == parent && known->under == under)
        return known->copy;

    RTS_LOCKED;
    uint32_t owner = parent >> 32, id = (uint32_t)parent;
    bool is_valid = owner < threads_count() && id && id <= thread_at(owner)->node_supply.taken;
    struct image_node *copy =
        copy_path(thread, under, is_valid ? thread_at(owner) : thread, is_valid ? id : NODE_ROOT);
    if (copy && (known || (thread->borrowed_paths = rts_allocate(BORROWED_PATHS * sizeof *known))))
        thread->borrowed_paths[place] = (struct borrowed_path){parent, under, copy};
    return copy;
}

void tree_end_thread(struct thread *thread)
{
    rts_free(thread->borrowed_paths, BORROWED_PATHS * sizeof *thread->borrowed_paths);
}
