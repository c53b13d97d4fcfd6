/* Enter and exit: the hot paths. They take no lock, allocate nothing and call nothing, and leave
 * all else to calls.c. */
#ifndef TARRY_PROFILER_TIMING_H
#define TARRY_PROFILER_TIMING_H

#include "profiler/thread.h"
#include "profiler/timers.h"

#define HOT_INLINE static inline __attribute__((always_inline))

/* A node with none of these is entered the plain way. */
enum {
    NODE_SLOW = 1 << 8,
    NODE_TRACED = 1 << 9,
    NODE_KERNEL_CLOCK = 1 << 10,
    NODE_WATCHED = 1 << 11, /* by economy mode */
    NODE_ECONOMY = 1 << 12,
    NODE_IN_USE = 1 << 13, /* a detached node's outermost call is open */
    NODE_NOT_PLAIN = 0xff00,
};

/* A frame whose `timer` has none of these, nor FRAME_NESTED, is left the plain way. */
#define FRAME_SLOW (1U << 29)
#define FRAME_ESTIMATED (1U << 30)
#define FRAME_TRACED (1U << 31)
/* In a frame's `node`: its children miss their nodes, and so take the slow way. */
#define FRAME_COUNTS_CHILDREN (1U << 28)

struct call {
    uint64_t start; /* ticks */
    uint32_t node;  /* NODE_NONE if the call was dropped */
};

/* The rest of an enter or exit that is not plain. An enter holds the thread; `node` may be NULL. */
struct call profiler_enter_other(struct image_frame *top, uint32_t timer, struct image_node *node)
    TARRY_PRIVATE(profiler_enter_other);
uint64_t profiler_exit_other(uint32_t timer) TARRY_PRIVATE(profiler_exit_other);

/* Between these two, a signal handler's timers keep off the thread's stack and trace. */
HOT_INLINE struct image_frame *profiler_hold(void)
{
    struct image_frame *top = profiler_self.top;
    profiler_self.top = BUSY_FRAME;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    return top;
}

HOT_INLINE void profiler_release(struct image_frame *top)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    profiler_self.top = top;
}

HOT_INLINE struct image_node *timing_find_node(const struct lookup *nodes, uint64_t key)
{
    struct image_node *node;
    LOOKUP_FIND(node, nodes, lookup_spread(key), node->key == key);
    return node;
}

HOT_INLINE struct image_node *timing_find_child(const struct image_frame *top, uint32_t timer)
{
    return timing_find_node(&profiler_self.nodes, (uint64_t)top->node << 32 | timer);
}

HOT_INLINE void timing_fill(struct image_frame *frame, struct image_node *node, uint32_t timer,
                            uint64_t start)
{
    frame->node = node->id;
    frame->cached_node = node;
    frame->children = 0;
    frame->start = start;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    frame->timer = timer;
}

HOT_INLINE void timing_note_spread(struct image_node *node, uint64_t elapsed, int64_t own)
{
    node->shortest = elapsed < node->shortest ? elapsed : node->shortest;
    node->longest = elapsed > node->longest ? elapsed : node->longest;
    node->exclusive_squares += (double)own * (double)own;
}

/* The order of the stores is the one that struct image_node promises to readers. */
HOT_INLINE void timing_close(struct image_frame *frame, uint64_t now)
{
    struct image_node *node = frame->cached_node;
    uint64_t elapsed = now - frame->start;
    int64_t own = (int64_t)(elapsed - frame->children);
    node->exclusive += own;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    frame->timer = 0;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    node->inclusive += elapsed;
    frame[-1].children += elapsed;
    timing_note_spread(node, elapsed, own);
}

HOT_INLINE bool profiler_may_start(const tarry_timer *timer)
{
    return timer->groups & __atomic_load_n(&tarry_gate.starting, __ATOMIC_RELAXED);
}

/* The timer's number in the image and in traces. */
HOT_INLINE uint32_t profiler_timer_id(const tarry_timer *timer)
{
    return timer_of(timer)->id;
}

HOT_INLINE struct call timing_enter(uint32_t id)
{
    struct image_frame *top = profiler_hold();
    struct image_node *node = timing_find_child(top, id);
    if (unlikely(!node || node->flags & NODE_NOT_PLAIN))
        return profiler_enter_other(top, id, node);
    node->calls++;
    struct call call = {rts_counter(), node->id};
    timing_fill(top + 1, node, id, call.start);
    profiler_release(top + 1);
    return call;
}

/* Enters the timer, whatever its groups. If the node is not NODE_NONE, profiler_self.thread is set. */
HOT_INLINE struct call profiler_enter(tarry_timer *timer)
{
    return timing_enter(profiler_timer_id(timer));
}

/* Returns the ticks at which the call ended. */
HOT_INLINE uint64_t profiler_exit(tarry_timer *timer)
{
    struct image_frame *top = profiler_self.top;
    if (unlikely(top->timer != profiler_timer_id(timer)))
        return profiler_exit_other(profiler_timer_id(timer));
    profiler_hold();
    uint64_t now = rts_counter();
    timing_close(top, now);
    profiler_release(top - 1);
    return now;
}

/* The node of the innermost open call; NODE_NONE on a thread that is not registered.
 * Safe in a signal handler, where it is the root if an enter or exit was interrupted. */
HOT_INLINE uint32_t profiler_current_node(void)
{
    uint32_t node = profiler_self.top->node & KEY_TIMER_MASK;
    return node || !profiler_self.thread ? node : NODE_ROOT;
}

#endif
