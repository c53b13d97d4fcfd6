#include "profiler/coroutines.h"

#include "profiler/calls.h"
#include "profiler/stack.h"

/* What was the innermost call at the thread's last switch. */
static RTS_THREAD_LOCAL const struct image_frame *base;

void coroutine_begin(void)
{
    base = profiler_self.top == NO_FRAME ? NULL : profiler_self.top;
}

size_t coroutine_depth(void)
{
    struct thread *thread = profiler_self.thread;
    struct image_frame *frame = profiler_self.top;
    if (!thread || frame == BUSY_FRAME || thread->on_side_stack)
        return 0;
    struct stack_chunk *chunk = thread->own_stack.current;
    size_t depth = 0;
    for (; frame != base && frame != thread->own_stack.first->frames && !frame_is_borrowed(frame); depth++)
        frame = stack_below(&chunk, frame);
    return depth;
}

/* Regions have a stack of their own, which would not follow. */
static bool has_region(size_t depth)
{
    enum { REGION_KINDS = TIMER_FUNCTION | TIMER_BLOCK | TIMER_WRAPPER | TIMER_WRAPPED_CALL };
    struct stack_chunk *chunk = profiler_self.thread->own_stack.current;
    for (struct image_frame *frame = profiler_self.top; depth--; frame = stack_below(&chunk, frame))
        if (timer_numbered(frame->timer & KEY_TIMER_MASK)->flags & REGION_KINDS)
            return true;
    return false;
}

bool coroutine_can_suspend(size_t depth)
{
    enum { MOST_CALLS = 256 }; /* their timers wait on the coroutine's stack, which may be small */
    static bool has_warned;
    if (depth <= MOST_CALLS && !has_region(depth))
        return true;
    if (!__atomic_exchange_n(&has_warned, true, __ATOMIC_RELAXED))
        rts_warn("calls may overlap: a coroutine yields with a region or over %d timers open, which go on "
                 "meanwhile",
                 MOST_CALLS);
    return false;
}

void coroutine_suspend(uint32_t *timers, size_t depth)
{
    struct image_frame *top = profiler_hold();
    for (uint64_t now = rts_ticks(); depth--; top = calls_pop(profiler_self.thread, top, now))
        timers[depth] = top->timer & KEY_TIMER_MASK;
    profiler_release(top);
    coroutine_begin();
}

void coroutine_resume(const uint32_t *timers, size_t depth)
{
    struct thread *thread = profiler_thread();
    if (!thread || profiler_self.top == BUSY_FRAME)
        return;
    coroutine_begin();
    struct image_frame *top = profiler_hold(), *frame;
    for (size_t i = 0; i < depth && (frame = calls_resume(thread, top, timers[i])); i++)
        top = frame;
    profiler_release(top);
}
