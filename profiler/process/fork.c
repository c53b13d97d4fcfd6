#include "profiler/process/fork.h"

#include "profiler/calls.h"
#include "profiler/code.h"
#include "profiler/gate.h"
#include "profiler/process/lifecycle.h"
#include "profiler/process/saving.h"
#include "profiler/stack.h"
#include "profiler/tally.h"
#include "profiler/text/dump.h"
#include "profiler/trace/trace.h"
#include "rts/arena.h"
#include "rts/process.h"
#include "rts/warnings.h"

enum { LARGEST_INHERITANCE = 16 << 20, DEEPEST_INHERITANCE = 256 };

/* What tarry_fork_child may ask for. The parent's file goes on changing, so this is taken at the fork. */
static RTS_THREAD_LOCAL struct {
    void *image;
    size_t size;
    uint32_t thread, *open_timers, depth;
} inheritance;
static RTS_THREAD_LOCAL uint64_t mask_before_fork;

static void drop_inheritance(void)
{
    rts_free(inheritance.image, inheritance.size);
    rts_free(inheritance.open_timers, DEEPEST_INHERITANCE * sizeof *inheritance.open_timers);
    inheritance.image = inheritance.open_timers = NULL;
    inheritance.size = inheritance.depth = 0;
}

static void take_inheritance(const struct thread *thread)
{
    inheritance.thread = thread->index;
    inheritance.size = arena_size();
    /* Only a program that has TAU's interface can ask for the totals. */
    if (rts_acts_as_tau() && inheritance.size <= LARGEST_INHERITANCE &&
        (inheritance.image = rts_allocate(inheritance.size)))
        arena_copy(inheritance.image, inheritance.size);
    inheritance.open_timers = rts_allocate(DEEPEST_INHERITANCE * sizeof *inheritance.open_timers);
    FOR_EACH_FRAME(frame, &thread->own_stack)
    {
        if (inheritance.open_timers && frame->node != NODE_ROOT && !frame_is_borrowed(frame) &&
            inheritance.depth < DEEPEST_INHERITANCE)
            inheritance.open_timers[inheritance.depth++] = frame->timer & KEY_TIMER_MASK;
    }
}

/* The lock is not held across the fork: libc then waits for every malloc, and a signal handler that has
 * interrupted one may need the lock. Signals are blocked, lest the child's handlers use the parent's image.
 */
static void before_fork(void)
{
    mask_before_fork = rts_block_signals();
    drop_inheritance();
    if (profiler_self.thread)
        take_inheritance(profiler_self.thread);
}

static void in_parent(void)
{
    drop_inheritance();
    rts_change_mask(SIG_SETMASK, mask_before_fork);
}

static void in_child(void)
{
    RTS_KEEP_ERRNO;
    for (uint32_t i = 0; i < inheritance.depth; i++)
        timer_numbered(inheritance.open_timers[i])->warned = true; /* their stops are still to come */
    rts_lock_forked();
    rts_hold_warnings();
    arena_forget();
    threads_forked();
    gate_forked();
    code_forked();
    dump_forked();
    saving_forked();
    trace_forked();
    rts_clock_start();
    lifecycle_forked();
    rts_change_mask(SIG_SETMASK, mask_before_fork);
}

void fork_watch(void)
{
    pthread_atfork(before_fork, in_parent, in_child);
}

static void inherit_event(const struct profile_stat *event)
{
    struct image_stat *stat = profiler_stat(STAT_EVENT, NODE_NONE, event->key.subject);
    struct profile_moments all = event->moments;
    if (stat->count) {
        struct profile_moments own = profile_moments_of(stat);
        profile_pool_moments(&all, &own);
    }
    *stat = (struct image_stat){stat->key, all.count, all.min,
                                all.max,   all.mean,  {{0, all.scatter}, {0, all.scatter}}};
}

static void inherit_totals(void)
{
    RTS_OWN_WORK;
    struct profile parent = {0};
    if (!inheritance.image || profile_decode(&parent, inheritance.image, inheritance.size)) {
        rts_warn("the parent's totals are too large for a forked child to keep; it starts empty");
    } else {
        const struct profile_thread *thread = &parent.threads[inheritance.thread];
        for (const struct profile_node *node = thread->nodes + NODE_ROOT;
             node < thread->nodes + thread->node_count; node++) {
            struct profile_totals flat = {0};
            profile_add_flat(&flat, node);
            int64_t restarted =
                (node->flags & PROFILE_OPEN) && flat.calls; /* these have just been counted again */
            int64_t restarted_child =
                restarted && node != &thread->nodes[thread->stack[thread->stack_depth - 1].node];
            tarry_timer_add(&timer_numbered(node->timer)->handle,
                            &(struct tarry_totals){(int64_t)flat.calls - restarted,
                                                   (int64_t)flat.child_calls - restarted_child,
                                                   flat.inclusive, flat.exclusive, flat.exclusive_squares});
        }
        for (uint32_t i = 0; i < thread->stat_count; i++)
            if (thread->stats[i].key.kind == STAT_EVENT)
                inherit_event(&thread->stats[i]);
    }
    profile_free(&parent);
}

void tarry_fork_child(int node, int keep_totals)
{
    tarry_set_node(node);
    if (!profiler_thread())
        return;
    for (uint32_t i = 0; i < inheritance.depth; i++)
        tarry_timer_enter(&timer_numbered(inheritance.open_timers[i])->handle);
    if (keep_totals && inheritance.size)
        inherit_totals();
    drop_inheritance();
}
