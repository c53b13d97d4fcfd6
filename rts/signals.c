#include "rts/signals.h"

#include <errno.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

/* A handler of the program's own may run here too, if it asks for SA_ONSTACK. */
enum { SIGNAL_STACK_SIZE = 256 << 10 };

static const int fatal_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGILL,    SIGTRAP, SIGABRT, SIGBUS,
                                    SIGFPE,  SIGUSR1, SIGSEGV, SIGUSR2,   SIGPIPE, SIGALRM, SIGTERM,
                                    SIGXCPU, SIGXFSZ, SIGPROF, SIGVTALRM, SIGSYS};

int (*rts_real_sigaction)(int, const struct sigaction *, struct sigaction *) = sigaction;
bool rts_handlers_are_hidden;

static const struct signal_reactions *reactions;
static struct sigaction programs_actions[NSIG]; /* for which see_crash or call_once_only stands in */
static RTS_THREAD_LOCAL void *signal_stack;

static void handle(int signal_number, siginfo_t *info, void *context)
{
    (void)context;
    RTS_KEEP_ERRNO;
    if (!reactions->fatal(signal_number))
        return;
    rts_real_sigaction(signal_number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    /* A fault happens again on return, and leaves the core file that it would have. */
    bool is_fault = info->si_code > 0 && info->si_code != SI_KERNEL &&
                    (signal_number == SIGSEGV || signal_number == SIGILL || signal_number == SIGFPE);
    if (!is_fault)
        raise(signal_number);
}

static struct sigaction our_action(void (*handler)(int, siginfo_t *, void *), int flags)
{
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_ONSTACK | flags};
    sigfillset(&action.sa_mask);
    return action;
}

/* Whether the interrupted stack lacks the room for a handler's frame. */
static bool is_stack_full(const ucontext_t *context)
{
    enum { LEAST_FRAME = 1024, NO_SUCH_CHANGE = -1 };
#if defined(__x86_64__)
    uintptr_t top = (uintptr_t)context->uc_mcontext.gregs[REG_RSP];
#elif defined(__aarch64__)
    uintptr_t top = context->uc_mcontext.sp;
#else
    uintptr_t top = (uintptr_t)context + LEAST_FRAME;
#endif
    /* The kernel reads the mask before it refuses the change. */
    return syscall(SYS_rt_sigprocmask, NO_SUCH_CHANGE, top - LEAST_FRAME, NULL, sizeof(uint64_t)) != 0 &&
           errno == EFAULT;
}

/* Open MPI and gfortran handle SIGSEGV on the stack that may have overflowed, and abort ends the program
 * when its handler returns. So Tarry has a look at the first crash, and then stands aside: the signal
 * comes again, to the program's handler, just as it would have. */
static void see_crash(int signal_number, siginfo_t *info, void *context)
{
    RTS_KEEP_ERRNO;
    const struct sigaction *action = &programs_actions[signal_number];
    if (signal_number == SIGSEGV && !(action->sa_flags & SA_ONSTACK) && is_stack_full(context))
        reactions->fatal(signal_number);
    else
        reactions->threatening();
    rts_real_sigaction(signal_number, action, NULL);
    if (syscall(SYS_rt_tgsigqueueinfo, getpid(), gettid(), signal_number, info) != 0 && info->si_code <= 0)
        raise(signal_number);
}

/* SA_RESETHAND would bring back the true default action. */
static void call_once_only(int signal_number, siginfo_t *info, void *context)
{
    const struct sigaction *action = &programs_actions[signal_number];
    rts_program_sigaction(signal_number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    if (action->sa_flags & SA_SIGINFO)
        action->sa_sigaction(signal_number, info, context);
    else
        action->sa_handler(signal_number);
}

static bool is_crash(int signal_number)
{
    return signal_number == SIGSEGV || signal_number == SIGBUS || signal_number == SIGILL ||
           signal_number == SIGFPE || signal_number == SIGABRT;
}

/* What is installed in place of the program's action. */
static struct sigaction stand_in_for(int signal_number, struct sigaction action)
{
    if (action.sa_handler == SIG_DFL)
        return our_action(handle, SA_RESTART);
    /* A forked child starts with these in place. */
    bool is_ours = action.sa_sigaction == handle || action.sa_sigaction == see_crash ||
                   action.sa_sigaction == call_once_only;
    if (action.sa_handler == SIG_IGN || is_ours || !rts_handlers_are_hidden)
        return action;
    programs_actions[signal_number] = action;
    if (is_crash(signal_number))
        return our_action(see_crash, action.sa_flags & SA_RESTART);
    if (action.sa_flags & SA_RESETHAND) {
        action.sa_sigaction = call_once_only;
        action.sa_flags |= SA_SIGINFO;
    }
    return action;
}

void rts_catch_signals(const struct signal_reactions *wanted)
{
    if (getpid() == 1)
        return; /* the default action does not end the first process of a container */
    __atomic_store_n(&reactions, wanted, __ATOMIC_RELEASE);
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++) {
        struct sigaction old;
        if (rts_real_sigaction(fatal_signals[i], NULL, &old) != 0)
            continue;
        struct sigaction ours = stand_in_for(fatal_signals[i], old);
        if (ours.sa_handler != old.sa_handler)
            rts_real_sigaction(fatal_signals[i], &ours, NULL);
    }
}

static bool is_caught(int signal_number)
{
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
        if (fatal_signals[i] == signal_number)
            return __atomic_load_n(&reactions, __ATOMIC_ACQUIRE) != NULL;
    return false;
}

int rts_program_sigaction(int signal_number, const struct sigaction *action, struct sigaction *old)
{
    if (!is_caught(signal_number))
        return rts_real_sigaction(signal_number, action, old);
    struct sigaction before = programs_actions[signal_number], ours;
    if (action)
        ours = stand_in_for(signal_number, *action);
    int result = rts_real_sigaction(signal_number, action ? &ours : NULL, old);
    if (result == 0 && old && old->sa_sigaction == handle)
        *old = (struct sigaction){.sa_handler = SIG_DFL};
    else if (result == 0 && old && (old->sa_sigaction == see_crash || old->sa_sigaction == call_once_only))
        *old = before;
    return result;
}

static int real_sigaltstack(const stack_t *stack, stack_t *old)
{
    return (int)syscall(SYS_sigaltstack, stack, old);
}

void rts_signal_stack_add(void)
{
    RTS_KEEP_ERRNO;
    stack_t stack;
    if (signal_stack || real_sigaltstack(NULL, &stack) != 0 || !(stack.ss_flags & SS_DISABLE))
        return;
    signal_stack = rts_allocate(SIGNAL_STACK_SIZE);
    if (signal_stack)
        real_sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = SIGNAL_STACK_SIZE}, NULL);
}

void rts_signal_stack_remove(void)
{
    RTS_KEEP_ERRNO;
    stack_t stack;
    if (!signal_stack || real_sigaltstack(NULL, &stack) != 0)
        return;
    if (stack.ss_sp != signal_stack || real_sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0)
        rts_free(signal_stack, SIGNAL_STACK_SIZE);
    signal_stack = NULL;
}

int rts_program_sigaltstack(const stack_t *stack, stack_t *old)
{
    int result = real_sigaltstack(stack, old);
    if (result == 0 && old && signal_stack && old->ss_sp == signal_stack && !(old->ss_flags & SS_ONSTACK))
        *old = (stack_t){.ss_flags = SS_DISABLE};
    return result;
}
