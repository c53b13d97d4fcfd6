#include "format/thread_decode.h"

#include "format/settle.h"

#include <math.h>

struct cursor {
    const struct block_link *link;
    const char *next, *end;
    size_t item_size;
};

/* Each item of a list in turn, used or not; then NULL. */
static inline const void *next_item(struct cursor *cursor)
{
    while (!cursor->next || (size_t)(cursor->end - cursor->next) < cursor->item_size) {
        if (!cursor->link)
            return NULL;
        const struct image_block *block = cursor->link->block;
        *cursor = (struct cursor){cursor->link->next, (const char *)block + block->first_item,
                                  (const char *)block + block->record.size, block->item_size};
    }
    cursor->next += cursor->item_size;
    return cursor->next - cursor->item_size;
}

uint64_t thread_last_sign(const struct thread_source *source)
{
    uint64_t last = source->record->end;
    struct cursor cursor = {.link = source->frames.first};
    for (const struct image_frame *frame; (frame = next_item(&cursor));) {
        last = frame->start > last ? frame->start : last; /* the last frame to be popped counts too */
        if (!frame->timer)
            break;
    }
    return last;
}

static bool fits_tree(const struct profile *profile, const struct profile_thread *thread,
                      const struct image_node *node)
{
    uint32_t parent = node->key >> 32, timer = node->key & KEY_TIMER_MASK;
    if (node->id != thread->node_count || parent >= node->id || !timer || timer >= profile->timer_count)
        return false;
    if (node->id == NODE_ROOT)
        return node->key == IMAGE_ROOT_TIMER;
    if (node->key & KEY_DETACHED)
        return parent == NODE_NONE && !(node->key & KEY_BORROWED);
    return parent != NODE_NONE && !(thread->nodes[parent].flags & PROFILE_DETACHED);
}

static void read_counters(const struct profile *profile, struct profile_counter *counters,
                          const struct image_node *node)
{
    const struct image_counter_sums *sums = (const void *)(node + 1);
    for (const struct profile_metric *metric = profile->metrics;
         metric < profile->metrics + profile->metric_count; metric++)
        if (metric->counter >= 0)
            counters[metric->counter] =
                (struct profile_counter){(double)sums[metric->counter].inclusive * metric->unit,
                                         (double)sums[metric->counter].exclusive * metric->unit};
}

static void read_nodes(const struct profile *profile, struct profile_thread *thread,
                       const struct block_list *list)
{
    double tick = profile->microseconds_per_tick;
    struct cursor cursor = {.link = list->first};
    thread->node_count = NODE_ROOT;
    for (const struct image_node *node; (node = next_item(&cursor)) && fits_tree(profile, thread, node);) {
        bool timed = node->shortest <= node->longest;
        thread->nodes[thread->node_count++] = (struct profile_node){
            .parent = node->key >> 32,
            .timer = node->key & KEY_TIMER_MASK,
            .flags = (node->key & KEY_DETACHED ? PROFILE_DETACHED : 0) |
                     (node->key & KEY_BORROWED ? PROFILE_BORROWED : 0) |
                     (node->flags & NODE_ESTIMATED ? PROFILE_ESTIMATED : 0),
            .totals =
                {
                    .calls = (int64_t)node->calls < 0 ? 0 : node->calls,
                    .inclusive = (double)(int64_t)node->inclusive * tick,
                    .exclusive = (double)node->exclusive * tick,
                    .exclusive_squares =
                        isfinite(node->exclusive_squares) ? node->exclusive_squares * tick * tick : 0,
                    .shortest = timed ? (double)(int64_t)node->shortest * tick : 0,
                    .longest = timed ? (double)(int64_t)node->longest * tick : 0,
                },
        };
        if (profile->counter_count)
            read_counters(profile, &thread->counters[(size_t)node->id * profile->counter_count], node);
    }
}

static void read_tallies(const struct profile *profile, struct profile_thread *thread,
                         const struct block_list *list, double *folded)
{
    struct cursor cursor = {.link = list->first};
    for (const struct image_tally *tally; (tally = next_item(&cursor)) && tally->key.kind;) {
        if (tally->key.node >= thread->node_count || !(tally->count || tally->ticks))
            continue;
        double time = (int64_t)tally->ticks < 0 ? 0 : (double)tally->ticks * profile->microseconds_per_tick;
        if (tally->count)
            thread->tallies[thread->tally_count++] =
                (struct profile_tally){tally->key, tally->count, tally->amount, time};
        if (tally->key.kind == TALLY_FOLDED || tally->key.kind == TALLY_CHILD_CALLS) {
            folded[tally->key.node] += time;
            thread->nodes[tally->key.node].totals.child_calls += tally->count;
        }
    }
}

static void read_stats(struct profile_thread *thread, const struct block_list *list)
{
    struct cursor cursor = {.link = list->first};
    for (const struct image_stat *stat; (stat = next_item(&cursor)) && stat->key.kind;) {
        if (stat->key.node >= thread->node_count || !stat->count)
            continue;
        thread->stats[thread->stat_count++] = (struct profile_stat){stat->key, profile_moments_of(stat)};
    }
}

static void count_open_calls(const struct profile *profile, struct profile_thread *thread,
                             const struct block_list *list, uint64_t now, double *folded)
{
    double tick = profile->microseconds_per_tick;
    struct cursor cursor = {.link = list->first};
    uint32_t parent = NODE_NONE;
    for (const struct image_frame *frame; (frame = next_item(&cursor)) && frame->timer;) {
        uint32_t id = frame->node & KEY_TIMER_MASK;
        if (id == NODE_NONE || id >= thread->node_count)
            break;
        struct profile_node *node = &thread->nodes[id];
        bool detached = node->flags & PROFILE_DETACHED;
        if (node->timer != (frame->timer & KEY_TIMER_MASK) ||
            (!detached && !(node->flags & PROFILE_BORROWED) && node->parent != parent) ||
            (!detached && node->flags & PROFILE_OPEN))
            break; /* the thread moved on while it was being copied */
        double elapsed = (double)(now - frame->start) * tick;
        thread->stack[thread->stack_depth++] = (struct profile_frame){id, elapsed};
        node->flags |= PROFILE_OPEN;
        if (!(frame->timer & FRAME_NESTED))
            node->totals.inclusive += elapsed;
        if (detached) {
            node->totals.exclusive += elapsed - (double)frame->children * tick;
            thread->nodes[parent].totals.exclusive -= elapsed;
            folded[parent] += elapsed;
        }
        parent = id;
    }
}

bool thread_decode(struct profile *profile, struct profile_thread *thread, const struct thread_source *source,
                   uint64_t now, uint32_t *marks)
{
    const struct image_thread *record = source->record;
    uint64_t origin = profile->header.start.ticks;
    *thread = (struct profile_thread){
        .number = record->number,
        .tid = record->tid,
        .flags = record->flags,
        .name = profile_text(profile, record->name),
        .cpus = profile_text(profile, record->cpus),
        .start = (double)(int64_t)(record->start - origin) * profile->microseconds_per_tick,
        .end = (double)(int64_t)((record->end ? record->end : now) - origin) * profile->microseconds_per_tick,
        .wait = record->wait,
    };
    size_t nodes = source->nodes.capacity + 1, frames = 0;
    struct cursor cursor = {.link = source->frames.first};
    for (const struct image_frame *frame; (frame = next_item(&cursor)) && frame->timer;)
        frames++;

    double *folded = profile_allocate(profile, nodes, sizeof *folded);
    thread->nodes = profile_allocate(profile, nodes, sizeof *thread->nodes);
    thread->counters = profile_allocate(profile, nodes * profile->counter_count, sizeof *thread->counters);
    thread->stack = profile_allocate(profile, frames, sizeof *thread->stack);
    thread->tallies = profile_allocate(profile, source->tallies.capacity, sizeof *thread->tallies);
    thread->stats = profile_allocate(profile, source->stats.capacity, sizeof *thread->stats);
    if (!folded || !thread->nodes || !thread->counters || !thread->stack || !thread->tallies ||
        !thread->stats)
        return false;

    read_nodes(profile, thread, &source->nodes);
    read_tallies(profile, thread, &source->tallies, folded);
    read_stats(thread, &source->stats);
    if (!record->end)
        count_open_calls(profile, thread, &source->frames, now, folded);
    return settle_tree(profile, thread, folded, marks);
}
