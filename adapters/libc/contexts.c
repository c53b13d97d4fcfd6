/* Each coroutine takes its open calls with it. */
#include "adapters/libc/next.h"
#include "profiler/coroutines.h"

#include <stdbool.h>
#include <ucontext.h>

static __typeof__(&swapcontext) real_swapcontext(void)
{
    return NEXT(swapcontext);
}

static __typeof__(&setcontext) real_setcontext(void)
{
    return NEXT(setcontext);
}

/* A first switch may be in a signal handler, or on a small stack. */
__attribute__((constructor(101))) static void find_real_functions(void)
{
    real_swapcontext();
    real_setcontext();
}

/* Only a context that was prepared for makecontext names the stack that runs. */
static bool is_coroutine(const ucontext_t *saved)
{
    return (uintptr_t)__builtin_frame_address(0) - (uintptr_t)saved->uc_stack.ss_sp <
               saved->uc_stack.ss_size &&
           saved->uc_stack.ss_sp;
}

static __attribute__((noinline)) int yield(ucontext_t *from, const ucontext_t *to, size_t depth)
{
    uint32_t timers[depth];
    coroutine_suspend(timers, depth);
    int result = real_swapcontext()(from, to);
    coroutine_resume(timers, depth);
    return result;
}

INTERPOSED int swapcontext(ucontext_t *restrict from, const ucontext_t *restrict to)
{
    size_t depth = coroutine_depth();
    if (depth && is_coroutine(from) && coroutine_can_suspend(depth))
        return yield(from, to, depth);
    coroutine_begin();
    return real_swapcontext()(from, to);
}

INTERPOSED int setcontext(const ucontext_t *to)
{
    coroutine_begin();
    return real_setcontext()(to);
}
