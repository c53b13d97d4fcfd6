/* What a program may ask of, or do to, the calling thread's open calls. */
#include "profiler/calls.h"
#include "profiler/stack.h"
#include "profiler/strings.h"
#include "profiler/tree.h"

#include <inttypes.h>
#include <stdio.h>

/* Holds the thread and returns its top, or returns NULL if its stack cannot be used now. */
static struct image_frame *hold_own_stack(void)
{
    struct thread *thread = profiler_thread();
    return thread && profiler_self.top != BUSY_FRAME && !thread->on_side_stack ? profiler_hold() : NULL;
}

tarry_timer *tarry_current_timer(void)
{
    struct image_frame *frame = profiler_self.top;
    if (frame == NO_FRAME || frame == BUSY_FRAME)
        return NULL;
    struct stack_chunk *chunk = stack_in_use(profiler_self.thread)->current;
    while (frame_is_borrowed(frame))
        frame = stack_below(&chunk, frame);
    return frame->node == NODE_ROOT ? NULL : &timer_numbered(frame->timer & KEY_TIMER_MASK)->handle;
}

bool profiler_resume(tarry_timer *timer)
{
    uint32_t id = profiler_timer_id(timer);
    struct image_frame *top = id && profiler_may_start(timer) ? hold_own_stack() : NULL;
    if (!top)
        return false;
    struct image_frame *frame = calls_resume(profiler_self.thread, top, id);
    profiler_release(frame ? frame : top);
    return frame;
}

void tarry_stop_all(void)
{
    struct image_frame *top = hold_own_stack();
    if (!top)
        return;
    struct thread *thread = profiler_self.thread;
    uint64_t now = rts_ticks();
    for (const struct image_frame *root = thread->own_stack.first->frames;
         top != root && !(top == root + 1 && frame_is_borrowed(top));) {
        /* A scope's own stop is still to come. */
        __atomic_store_n(&timer_numbered(top->timer & KEY_TIMER_MASK)->warned, true, __ATOMIC_RELAXED);
        top = calls_pop(thread, top, now);
    }
    profiler_release(top);
}

static tarry_timer *parameter_timer(const tarry_timer *running, const char *name, int64_t value)
{
    const struct timer *timer = timer_of(running);
    char type[320], group[256];
    snprintf(type, sizeof type, " [ <%.256s> = <%" PRId64 "> ]  ", name ? name : "(null)", value);
    snprintf(group, sizeof group, "TAU_PARAM | %s", timer->group ? timer->group->text : "");
    const char *text =
        timer->full_name->length ? timer->full_name->text : tarry_timer_describe(running).full_name;
    return profiler_timer_find(
        &(struct timer_spec){.name = text, .type = type, .group_name = group, .flags = TIMER_PARAMETER});
}

void tarry_parameter(const char *name, int64_t value)
{
    const tarry_timer *running = tarry_current_timer();
    uint32_t timer = running ? profiler_timer_id(parameter_timer(running, name, value)) : 0;
    struct image_frame *top = timer ? hold_own_stack() : NULL;
    if (!top)
        return;
    struct thread *thread = profiler_self.thread;
    struct frame_extra *extra = frame_is_borrowed(top) ? NULL : stack_extra(thread->own_stack.current, top);
    struct image_node *row = extra ? tree_detached(thread, timer) : NULL;
    if (row) {
        if (extra->parameter)
            extra->parameter->calls--;
        row->calls++;
        *extra = (struct frame_extra){.parameter = row};
        top->node |= FRAME_COUNTS_CHILDREN;
        top->timer |= FRAME_SLOW;
        top->function = 0;
    }
    profiler_release(top);
}

tarry_parent tarry_parent_capture(void)
{
    struct thread *thread = profiler_thread();
    if (!thread)
        return 0;
    uint32_t node = profiler_current_node();
    if (unlikely(tree_node(thread, node)->key & KEY_DETACHED)) {
        const struct stack_chunk *chunk = stack_in_use(thread)->first;
        for (const struct image_frame *frame = chunk->frames;
             frame < chunk->end && !(frame->cached_node->key & KEY_DETACHED); frame++)
            node = frame->node & KEY_TIMER_MASK;
    }
    return (tarry_parent)thread->index << 32 | node;
}

void tarry_parent_adopt(tarry_parent parent)
{
    struct image_frame *top = hold_own_stack();
    if (!top)
        return;
    struct thread *thread = profiler_self.thread;
    bool is_there = parent == ((tarry_parent)thread->index << 32 | top->cached_node->id);
    struct image_node *copy = is_there ? NULL : tree_borrow(thread, top->cached_node, parent);
    thread->adoptions = thread->adoptions << 1 | (copy != NULL);
    if (copy)
        timing_fill(++top, copy, (copy->key & KEY_TIMER_MASK) | FRAME_SLOW, rts_ticks());
    profiler_release(top);
}

void tarry_parent_release(void)
{
    struct image_frame *top = hold_own_stack();
    if (!top)
        return;
    struct thread *thread = profiler_self.thread;
    struct stack_chunk *chunk = thread->own_stack.current;
    struct image_frame *borrowed = thread->adoptions & 1 ? top : NULL;
    thread->adoptions >>= 1;
    while (borrowed && !frame_is_borrowed(borrowed))
        borrowed = stack_below(&chunk, borrowed);
    while (borrowed && top != borrowed - 1)
        top = calls_pop(thread, top, frame_is_borrowed(top) ? top->start : rts_ticks());
    profiler_release(top);
}
