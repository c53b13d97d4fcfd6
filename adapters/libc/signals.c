/* Hides Tarry's signal handlers. Python and Open MPI, for instance, install their own only where
 * they find the default action. */
#include "adapters/libc/next.h"
#include "rts/dlerror.h"
#include "rts/signals/handlers.h"
#include "rts/signals/stacks.h"

#include <errno.h>

static bool is_probed;

static int real_sigaction(int signal_number, const struct sigaction *action, struct sigaction *old)
{
    return NEXT(sigaction)(signal_number, action, old);
}

INTERPOSED int sigaction(int signal_number, const struct sigaction *action, struct sigaction *old)
{
    if (!is_probed) { /* by the probe, or by an earlier constructor of another library's */
        rts_real_sigaction = real_sigaction;
        rts_handlers_are_hidden = true;
    }
    return rts_program_sigaction(signal_number, action, old);
}

static sighandler_t set_handler(int signal_number, sighandler_t handler, int flags)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags}, old;
    if (handler == SIG_ERR) {
        errno = EINVAL;
        return SIG_ERR;
    }
    return sigaction(signal_number, &action, &old) == 0 ? old.sa_handler : SIG_ERR;
}

INTERPOSED sighandler_t signal(int signal_number, sighandler_t handler)
{
    struct sigaction old, now;
    if (handler == SIG_DFL || handler == SIG_ERR)
        return set_handler(signal_number, handler, 0);
    /* libc's own knows what siginterrupt has asked for. */
    if (sigaction(signal_number, NULL, &old) != 0 || NEXT(signal)(signal_number, handler) == SIG_ERR ||
        sigaction(signal_number, NULL, &now) != 0 || sigaction(signal_number, &now, NULL) != 0)
        return SIG_ERR;
    return old.sa_handler;
}

#ifndef __has_feature
#define __has_feature(feature) 0
#endif

/* ThreadSanitizer calls this before it is ready for code that was built with it. */
#if !defined(__SANITIZE_THREAD__) && !__has_feature(thread_sanitizer)
INTERPOSED int sigaltstack(const stack_t *stack, stack_t *old)
{
    return (int)as_libc_result(rts_program_sigaltstack(stack, old));
}
#endif

/* What `signal` means in a program built for strict ISO C. */
INTERPOSED sighandler_t __sysv_signal(int signal_number, sighandler_t handler)
{
    return set_handler(signal_number, handler, (int)(SA_RESETHAND | SA_NODEFER));
}

INTERPOSED sighandler_t sysv_signal(int signal_number, sighandler_t handler)
{
    return __sysv_signal(signal_number, handler);
}

INTERPOSED sighandler_t ssignal(int signal_number, sighandler_t handler)
{
    return signal(signal_number, handler);
}

INTERPOSED sighandler_t sigset(int signal_number, sighandler_t handler)
{
    struct sigaction old, action = {.sa_handler = handler};
    sigset_t only, blocked;
    bool holds = handler == SIG_HOLD;
    sigemptyset(&only);
    if (sigaddset(&only, signal_number) != 0 || sigaction(signal_number, holds ? NULL : &action, &old) != 0 ||
        sigprocmask(holds ? SIG_BLOCK : SIG_UNBLOCK, &only, &blocked) != 0)
        return SIG_ERR;
    return sigismember(&blocked, signal_number) ? SIG_HOLD : old.sa_handler;
}

/* The program's calls do not come here if Tarry comes after libc, as it does by dlopen. */
__attribute__((constructor(101))) static void probe(void)
{
    RTS_KEEP_ERRNO;
    RTS_KEEP_DLERROR;
    rts_real_sigaction = real_sigaction;
    real_sigaction(SIGKILL, NULL, NULL);
    __typeof__(&sigaction) programs = dlsym(RTLD_DEFAULT, "sigaction");
    programs(SIGKILL, NULL, NULL);
    is_probed = true;
}
