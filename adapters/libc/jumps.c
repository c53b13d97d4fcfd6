/* A signal handler that jumps out never returns to the enter or exit that it may have interrupted. */
#undef _FORTIFY_SOURCE /* which would rename these functions */

#include "adapters/libc/next.h"
#include "profiler/thread.h"
#include "rts/signals/handlers.h"

#include <setjmp.h>

/* What the others become in a fortified program. */
_Noreturn void __longjmp_chk(jmp_buf target, int value);

#define JUMP(name)                                                  \
    static __typeof__(&name) real_##name;                           \
    __attribute__((constructor(101))) static void find_##name(void) \
    {                                                               \
        real_##name = NEXT(name);                                   \
    }                                                               \
    INTERPOSED void name(jmp_buf target, int value)                 \
    {                                                               \
        thread_jumping();                                           \
        rts_leave_signal_handlers();                                \
        (real_##name ? real_##name : NEXT(name))(target, value);    \
        __builtin_unreachable();                                    \
    }

JUMP(longjmp)
JUMP(_longjmp)
JUMP(siglongjmp)
JUMP(__longjmp_chk)
