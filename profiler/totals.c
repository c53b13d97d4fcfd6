/* Reading, adding to and zeroing the totals while the program runs. */
#include "profiler/calls.h"
#include "profiler/process/lifecycle.h"
#include "profiler/tally.h"
#include "profiler/tree.h"
#include "rts/arena.h"
#include "rts/spool/spool.h"

#include <string.h>

static struct tarry_totals flat_totals(const struct profile *profile, const struct profile_thread *thread,
                                       uint32_t timer, uint32_t metric)
{
    struct profile_totals flat = {0};
    for (uint32_t n = NODE_ROOT; n < thread->node_count; n++) {
        if (thread->nodes[n].timer != timer)
            continue;
        struct profile_node node = thread->nodes[n];
        struct profile_counter value = profile_node_value(profile, thread, n, metric);
        node.totals.inclusive = value.inclusive;
        node.totals.exclusive = value.exclusive;
        profile_add_flat(&flat, &node);
    }
    return (struct tarry_totals){(int64_t)flat.calls, (int64_t)flat.child_calls, flat.inclusive,
                                 flat.exclusive,
                                 profile->metrics[metric].counter < 0 ? flat.exclusive_squares : 0};
}

struct tarry_totals tarry_timer_totals(const tarry_timer *timer, int thread, int metric)
{
    RTS_OWN_WORK;
    struct tarry_totals totals = {0};
    struct profile profile = {0};
    if (profiler_snapshot(&profile) && (unsigned)thread < profile.thread_count &&
        (unsigned)metric < profile.metric_count)
        totals = flat_totals(&profile, &profile.threads[thread], profiler_timer_id(timer), (uint32_t)metric);
    profile_free(&profile);
    return totals;
}

static int64_t ticks_in(double microseconds, double rate)
{
    double ticks = microseconds * rate;
    return ticks > -9e18 && ticks < 9e18 ? (int64_t)ticks : 0;
}

void tarry_timer_add(tarry_timer *timer, const struct tarry_totals *amount)
{
    struct thread *thread = profiler_thread();
    struct image_frame *top = profiler_hold();
    struct image_node *node = thread && top != BUSY_FRAME && profiler_timer_id(timer)
                                  ? tree_detached(thread, profiler_timer_id(timer))
                                  : NULL;
    if (node) {
        double rate = rts_ticks_per_microsecond();
        node->calls += (uint64_t)amount->calls;
        node->inclusive += (uint64_t)ticks_in(amount->inclusive, rate);
        node->exclusive += ticks_in(amount->exclusive, rate);
        node->exclusive_squares += amount->exclusive_squares * rate * rate;
        profiler_tally(TALLY_CHILD_CALLS, node->id, 0)->count += (uint64_t)amount->child_calls;
    }
    profiler_release(top);
}

#define FOR_EACH_ITEM(item, block)                                                                          \
    for (char *item = (char *)(block) + (block)->first_item; item < (char *)(block) + (block)->record.size; \
         item += (block)->item_size)

static void zero_block(struct image_record *record, void *unused)
{
    (void)unused;
    struct image_block *block = (struct image_block *)record;
    if (record->kind == IMAGE_NODES) {
        FOR_EACH_ITEM(item, block)
        {
            struct image_node *node = (struct image_node *)item;
            memset(&node->calls, 0, block->item_size - offsetof(struct image_node, calls));
            node->shortest = UINT64_MAX;
            node->flags &= node->flags & NODE_ECONOMY ? ~0U : ~(uint32_t)NODE_ESTIMATED;
        }
    } else if (record->kind == IMAGE_TALLIES || record->kind == IMAGE_STATS) {
        FOR_EACH_ITEM(item, block)
        memset(item + sizeof(struct image_key), 0, block->item_size - sizeof(struct image_key));
    }
}

static void restart_calls(struct image_record *record, void *unused)
{
    (void)unused;
    struct image_block *block = (struct image_block *)record;
    if (record->kind != IMAGE_STACK || block->thread == IMAGE_NO_THREAD)
        return;
    uint64_t now = rts_ticks();
    FOR_EACH_ITEM(item, block)
    {
        struct image_frame *frame = (struct image_frame *)item;
        if (!frame->timer)
            break;
        frame->start = frame->timer & FRAME_ESTIMATED ? spool_coarse_ticks() : now;
        frame->children = 0;
        frame->cached_node->calls += !frame_is_borrowed(frame);
    }
}

static void reset_image(void)
{
    RTS_LOCKED;
    arena_each_record(zero_block, NULL);
    arena_each_record(restart_calls, NULL);
}

void tarry_reset(void)
{
    if (!profiler_start())
        return;
    calls_settle_counters();
    reset_image();
    FOR_EACH_OBSERVER(reset);
}
