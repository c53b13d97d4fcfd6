#include "rts/signals.h"

#include <unistd.h>

/* A handler of the program's own may run here too, if it asks for SA_ONSTACK. */
enum { SIGNAL_STACK_SIZE = 256 << 10 };

static const int fatal_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGILL,  SIGABRT, SIGBUS,  SIGFPE, SIGUSR1,
                                    SIGSEGV, SIGUSR2, SIGPIPE, SIGALRM, SIGTERM, SIGXCPU, SIGXFSZ};

int (*rts_real_sigaction)(int, const struct sigaction *, struct sigaction *) = sigaction;
bool rts_handlers_are_hidden;

static bool (*reaction)(int signal_number);
static RTS_THREAD_LOCAL void *signal_stack;

static void handle(int signal_number, siginfo_t *info, void *context)
{
    (void)context;
    RTS_KEEP_ERRNO;
    if (!reaction(signal_number))
        return;
    rts_real_sigaction(signal_number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    /* A fault happens again on return, and leaves the core file that it would have. */
    bool is_fault = info->si_code > 0 && info->si_code != SI_KERNEL &&
                    (signal_number == SIGSEGV || signal_number == SIGILL || signal_number == SIGFPE);
    if (!is_fault)
        raise(signal_number);
}

static struct sigaction our_action(void)
{
    struct sigaction action = {.sa_sigaction = handle, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
    sigfillset(&action.sa_mask);
    return action;
}

void rts_catch_signals(bool (*react)(int signal_number))
{
    if (getpid() == 1)
        return; /* the default action does not end the first process of a container */
    __atomic_store_n(&reaction, react, __ATOMIC_RELEASE);
    struct sigaction ours = our_action(), old;
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
        if (rts_real_sigaction(fatal_signals[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
            rts_real_sigaction(fatal_signals[i], &ours, NULL);
}

static bool is_caught(int signal_number)
{
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
        if (fatal_signals[i] == signal_number)
            return __atomic_load_n(&reaction, __ATOMIC_ACQUIRE) != NULL;
    return false;
}

int rts_program_sigaction(int signal_number, const struct sigaction *action, struct sigaction *old)
{
    struct sigaction ours = our_action();
    bool wants_default = action && action->sa_handler == SIG_DFL && is_caught(signal_number);
    int result = rts_real_sigaction(signal_number, wants_default ? &ours : action, old);
    if (result == 0 && old && old->sa_sigaction == handle)
        *old = (struct sigaction){.sa_handler = SIG_DFL};
    return result;
}

void rts_signal_stack_add(void)
{
    RTS_KEEP_ERRNO;
    stack_t stack;
    if (signal_stack || sigaltstack(NULL, &stack) != 0 || !(stack.ss_flags & SS_DISABLE))
        return;
    signal_stack = rts_allocate(SIGNAL_STACK_SIZE);
    if (signal_stack)
        sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = SIGNAL_STACK_SIZE}, NULL);
}

void rts_signal_stack_remove(void)
{
    RTS_KEEP_ERRNO;
    stack_t stack;
    if (!signal_stack || sigaltstack(NULL, &stack) != 0)
        return;
    if (stack.ss_sp != signal_stack || sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0)
        rts_free(signal_stack, SIGNAL_STACK_SIZE);
    signal_stack = NULL;
}
