#include "profiler/calls.h"

#include "profiler/economy.h"
#include "profiler/misnesting.h"
#include "profiler/process/lifecycle.h"
#include "profiler/stack.h"
#include "profiler/tally.h"
#include "profiler/trace/trace.h"
#include "profiler/tree.h"
#include "rts/counters.h"
#include "rts/heap.h"

static uint32_t node_of(const struct image_frame *frame)
{
    return frame->node & KEY_TIMER_MASK;
}

static void note_heap(const struct image_frame *frame, const char *event)
{
    double kib = rts_heap_kib();
    if (kib >= 0)
        profiler_stat_add(profiler_stat(STAT_EVENT, node_of(frame), profiler_string_of(event)), kib);
}

/* NULL if the thread has no counters to read. */
static const int64_t *read_counters(struct thread *thread)
{
    if (!rts_counter_count || thread->on_side_stack)
        return NULL;
    bool is_first = !thread->counters;
    if (unlikely(is_first) && !(thread->counters = rts_counters_open()))
        return NULL;
    rts_counters_read(thread->counters);
    struct frame_extra *root =
        unlikely(is_first) ? stack_extra(thread->own_stack.first, thread->own_stack.first->frames) : NULL;
    for (unsigned i = 0; root && i < rts_counter_count; i++)
        root->counters[i].start = thread->counters->values[i];
    return thread->counters->values;
}

static void add_counters(struct image_node *node, const struct frame_extra *extra, const int64_t *values,
                         bool outermost)
{
    for (unsigned i = 0; i < rts_counter_count; i++) {
        int64_t counted = values[i] - extra->counters[i].start;
        node_counters(node)[i].inclusive += outermost ? counted : 0;
        node_counters(node)[i].exclusive += counted - extra->counters[i].children;
    }
}

/* Hands what the call has counted to its node and its caller, and starts it afresh. */
static void close_counters(const struct image_frame *frame, struct frame_extra *extra,
                           struct frame_extra *caller, const int64_t *values)
{
    bool borrowed = frame_is_borrowed(frame);
    if (!borrowed)
        add_counters(frame->cached_node, extra, values, !(frame->timer & FRAME_NESTED));
    if (extra->parameter)
        add_counters(extra->parameter, extra, values, true);
    for (unsigned i = 0; i < rts_counter_count; i++) {
        if (caller)
            caller->counters[i].children +=
                borrowed ? extra->counters[i].children : values[i] - extra->counters[i].start;
        extra->counters[i].start = values[i];
        extra->counters[i].children = 0;
    }
}

void calls_settle_counters(void)
{
    struct thread *thread = profiler_self.thread;
    struct image_frame *top = profiler_hold();
    const int64_t *values = thread && top != BUSY_FRAME ? read_counters(thread) : NULL;
    struct stack_chunk *chunk = values ? thread->own_stack.current : NULL;
    for (struct image_frame *frame = values ? top : NULL, *below; frame; frame = below) {
        struct frame_extra *extra = stack_extra(chunk, frame);
        below = stack_below(&chunk, frame);
        if (extra)
            close_counters(frame, extra, below ? stack_extra(chunk, below) : NULL, values);
    }
    profiler_release(top);
}

/* A folded timer may be open in the tree, which is all in the first chunk, or folded already. */
static bool is_running(const struct stack *stack, const struct image_node *folded)
{
    if (folded->flags & NODE_IN_USE)
        return true;
    for (const struct image_frame *frame = stack->first->frames; frame < stack->first->end && frame->timer;
         frame++)
        if ((frame->timer & KEY_TIMER_MASK) == (folded->key & KEY_TIMER_MASK) && !frame_is_borrowed(frame))
            return true;
    return false;
}

static struct image_frame *push_node(struct thread *thread, struct image_frame *top, struct image_node *node,
                                     uint32_t timer)
{
    struct stack *stack = stack_in_use(thread);
    struct frame_extra *caller =
        unlikely(top->node & FRAME_COUNTS_CHILDREN) ? stack_extra(stack->current, top) : NULL;
    struct image_frame *frame = stack_step_up(stack, top);
    if (!frame)
        return NULL;
    if (caller)
        caller->child_calls++;
    timer |= FRAME_SLOW | (thread->trace && !thread->on_side_stack ? FRAME_TRACED : 0);
    if (unlikely(node->key & KEY_DETACHED)) {
        profiler_tally(TALLY_FOLDED, node_of(top), 0)->count++;
        if (is_running(stack, node))
            timer |= FRAME_NESTED;
        else
            node->flags |= NODE_IN_USE;
    }
    node->calls++;

    /* Time is read outside the counters, so that they count as little of Tarry as can be. */
    struct frame_extra *extra = rts_counter_count ? stack_extra(stack->current, frame) : NULL;
    timing_fill(frame, node, timer, rts_ticks());
    if (timer & FRAME_TRACED && thread->trace)
        trace_enter(thread, timer & KEY_TIMER_MASK, frame->start);
    if (unlikely(rts_settings.track_heap))
        note_heap(frame, "Heap Memory Used (KB) at Entry");
    const int64_t *values = extra ? read_counters(thread) : NULL;
    for (unsigned i = 0; values && i < rts_counter_count; i++) {
        extra->counters[i].start = values[i];
        extra->counters[i].children = 0;
    }
    if (values && thread->trace)
        trace_counters(thread, values, rts_counter_count);
    return frame;
}

struct image_frame *calls_push(struct thread *thread, struct image_frame *top, uint32_t timer)
{
    struct image_node *node = tree_child(thread, top->cached_node, timer);
    if (!node && !(node = tree_detached(thread, timer)))
        return NULL;
    return push_node(thread, top, node, timer);
}

struct image_frame *calls_resume(struct thread *thread, struct image_frame *top, uint32_t timer)
{
    struct image_frame *frame = calls_push(thread, top, timer);
    if (frame)
        frame->cached_node->calls--;
    return frame;
}

static void close_parameter(const struct image_frame *frame, struct frame_extra *extra, uint64_t elapsed)
{
    struct image_node *row = extra->parameter;
    int64_t own = (int64_t)(elapsed - frame->children);
    row->exclusive += own;
    row->inclusive += elapsed;
    timing_note_spread(row, elapsed, own);
    profiler_tally(TALLY_CHILD_CALLS, row->id, 0)->count += extra->child_calls;
    extra->parameter = NULL;
}

static void close_time(struct image_frame *frame, struct image_frame *below, uint64_t elapsed)
{
    struct image_node *node = frame->cached_node;
    uint32_t flags = frame->timer;
    int64_t own = (int64_t)(elapsed - frame->children);
    node->exclusive += own;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    frame->timer = 0;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    node->inclusive += flags & FRAME_NESTED ? 0 : elapsed;
    if (below)
        below->children += elapsed;
    if (!(flags & FRAME_ESTIMATED) && !(node->key & KEY_BORROWED))
        timing_note_spread(node, elapsed, own);
    if (unlikely(node->key & KEY_DETACHED) && below) {
        profiler_tally(TALLY_FOLDED, node_of(below), 0)->ticks += elapsed;
        node->flags &= flags & FRAME_NESTED ? ~0U : ~(uint32_t)NODE_IN_USE;
    }
}

/* `now` is 0 to have the clock read, after the counters. */
static struct image_frame *pop(struct thread *thread, struct image_frame *top, uint64_t *now)
{
    const int64_t *values = read_counters(thread);
    if (unlikely(rts_settings.track_heap) && !frame_is_borrowed(top) && top->node != NODE_ROOT)
        note_heap(top, "Heap Memory Used (KB) at Exit");
    *now = *now ? *now : rts_ticks();
    struct stack *stack = stack_in_use(thread);
    struct frame_extra *extra =
        values || top->node & FRAME_COUNTS_CHILDREN ? stack_extra(stack->current, top) : NULL;
    struct image_frame *below = stack_below(&stack->current, top);
    if (values && extra)
        close_counters(top, extra, below ? stack_extra(stack->current, below) : NULL, values);

    uint64_t elapsed = frame_is_borrowed(top)
                           ? top->children
                           : (top->timer & FRAME_ESTIMATED ? spool_coarse_ticks() : *now) - top->start;
    if (extra && extra->parameter)
        close_parameter(top, extra, elapsed);
    bool traced = top->timer & FRAME_TRACED || !below;
    close_time(top, below, elapsed);
    if (traced && thread->trace)
        trace_exit(thread, *now);
    if (traced && values && thread->trace)
        trace_counters(thread, values, rts_counter_count);

    if (unlikely(thread->on_side_stack) && below == stack->first->frames) {
        thread->on_side_stack = false;
        return BUSY_FRAME;
    }
    return below;
}

struct image_frame *calls_pop(struct thread *thread, struct image_frame *top, uint64_t now)
{
    return pop(thread, top, &now);
}

/* A signal handler has interrupted an enter or exit, so the thread's own stack is not to be touched.
 * The handler's timers go under the root. NULL if they cannot. */
static struct image_frame *step_aside(struct thread *thread)
{
    if (thread->on_side_stack)
        return NULL;
    RTS_LOCKED;
    if (!thread->side_stack.first &&
        !stack_open(&thread->side_stack, IMAGE_NO_THREAD, tree_node(thread, NODE_ROOT), 0))
        return NULL;
    thread->on_side_stack = true;
    return thread->side_stack.first->frames;
}

static __attribute__((noinline)) struct call enter_slowly(struct image_frame *top, uint32_t timer,
                                                          struct image_node *node)
{
    bool may_enter = timer && (node || lifecycle_may_measure());
    if (may_enter && top == NO_FRAME) {
        profiler_release(top);
        /* Starting may have closed the gate. */
        may_enter = profiler_thread() && profiler_may_start(&timer_numbered(timer)->handle);
        top = profiler_hold();
    }
    struct thread *thread = profiler_self.thread;
    /* A signal handler has registered the thread just as it was being held. */
    if (unlikely(top == NO_FRAME) && thread)
        top = stack_find_top(&thread->own_stack);
    bool is_aside = top == BUSY_FRAME;
    struct image_frame *below = !may_enter || !thread ? NULL : is_aside ? step_aside(thread) : top;
    struct image_frame *frame = !below ? NULL
                                : node ? push_node(thread, below, node, timer)
                                       : calls_push(thread, below, timer);
    if (!frame && below && is_aside)
        thread->on_side_stack = false;
    struct call call =
        frame ? (struct call){frame->start, frame->node} : (struct call){rts_ticks(), NODE_NONE};
    profiler_release(frame ? frame : top);
    return call;
}

struct call profiler_enter_other(struct image_frame *top, uint32_t timer, struct image_node *node)
{
    if (unlikely(!node || node->flags & NODE_SLOW))
        return enter_slowly(top, timer, node);
    struct thread *thread = profiler_self.thread;
    if (node->flags & NODE_ECONOMY ||
        (node->flags & NODE_WATCHED && economy_is_due(node) && economy_review(thread, node))) {
        economy_enter(top, node, timer, 0);
        return (struct call){top[1].start, node->id};
    }
    if (unlikely(thread->on_side_stack || (node->flags & NODE_KERNEL_CLOCK)))
        return enter_slowly(top, timer, node);
    node->calls++;
    struct call call = {rts_counter(), node->id};
    timing_fill(top + 1, node, thread->trace ? timer | FRAME_TRACED : timer, call.start);
    if (thread->trace)
        trace_enter(thread, timer, call.start);
    else
        node->flags &= ~(uint32_t)NODE_TRACED; /* the trace has ended, so the next call may be plain */
    profiler_release(top + 1);
    return call;
}

static __attribute__((noinline)) uint64_t exit_slowly(struct image_frame *top, uint32_t timer)
{
    struct thread *thread = profiler_self.thread;
    uint64_t now = 0;
    if (top == BUSY_FRAME || timer <= IMAGE_ROOT_TIMER) {
        /* The enter was dropped too. */
    } else if ((top->timer & KEY_TIMER_MASK) != timer || frame_is_borrowed(top)) {
        top = misnesting_stop(thread, top, timer_numbered(timer));
    } else {
        if (top->timer & FRAME_ESTIMATED)
            economy_note_tick(thread, top);
        top = pop(thread, top, &now);
    }
    profiler_release(top);
    return now ? now : rts_ticks();
}

uint64_t profiler_exit_other(uint32_t timer)
{
    struct image_frame *top = profiler_self.top;
    if (top->timer == (timer | FRAME_ESTIMATED) && economy_exit(top))
        return top->start;
    profiler_hold();
    if (top->timer != (timer | FRAME_TRACED))
        return exit_slowly(top, timer);
    uint64_t now = rts_counter();
    timing_close(top, now);
    struct thread *thread = profiler_self.thread;
    if (thread->trace)
        trace_exit(thread, now);
    profiler_release(top - 1);
    return now;
}
