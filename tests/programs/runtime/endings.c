/* Each case completes 1,000 calls of "step" inside "solver", which is still running when it ends. */
#define _GNU_SOURCE
#include "runtime/cases.h"

#include <sys/mman.h>
#include <sys/resource.h>

static void work(void)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    tarry_start("solver");
    calls("step", 1000);
    tarry_event_add(tarry_event_find("residual"), 3);
}

CASE(segv)
{
    work();
    static volatile int *volatile nowhere;
    *nowhere = 1; /* NOLINT(clang-analyzer-core.NullDereference) */
}

static int recurse(volatile const char *caller)
{
    volatile char frame[200] = {1};
    TARRY_SCOPE("recurse");
    return *caller ? recurse(frame) + frame[1] : 0;
}

static void *overflow(void *unused)
{
    recurse("x");
    return unused;
}

CASE(stack_overflow)
{
    setrlimit(RLIMIT_STACK, &(struct rlimit){1 << 20, 1 << 20});
    work();
    overflow(NULL);
}

CASE(thread_overflow)
{
    work();
    run_thread(overflow);
}

CASE(aborts)
{
    work();
    abort();
}

CASE(quits)
{
    work();
    _exit(9);
}

CASE(replaced)
{
    work();
    execlp("true", "true", NULL);
}

CASE(terminated)
{
    work();
    raise(SIGTERM);
}

CASE(interrupted)
{
    signal(SIGINT, SIG_DFL);
    work();
    raise(SIGINT);
}

static void clean_up(int signal_number)
{
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

CASE(own_handler)
{
    signal(SIGTERM, clean_up);
    work();
    raise(SIGTERM);
}

static void shrug(int signal_number)
{
    (void)signal_number;
}

/* As Open MPI's, the handler has no stack of its own. */
CASE(overflow_with_handler)
{
    signal(SIGSEGV, clean_up);
    stack_overflow();
}

static int recurse_untimed(volatile const char *caller)
{
    volatile char frame[200] = {1};
    return *caller ? recurse_untimed(frame) + frame[1] : 0;
}

static void *overflow_untimed(void *unused)
{
    recurse_untimed("x");
    return unused;
}

CASE(untimed_thread_overflow)
{
    work();
    run_thread(overflow_untimed);
}

CASE(abort_handler_returns)
{
    signal(SIGABRT, shrug);
    aborts();
}

static void raise_again(int signal_number)
{
    raise(signal_number);
}

CASE(handler_resets_itself)
{
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = raise_again, .sa_flags = (int)SA_RESETHAND}, NULL);
    terminated();
}

static void quit(int signal_number)
{
    _exit(signal_number);
}

/* The handler has 3 KiB beside the kernel's frame, and a guard page below. */
CASE(quits_on_small_stack)
{
    size_t page = (size_t)getpagesize(), size = (size_t)sysconf(_SC_MINSIGSTKSZ) + 3072;
    char *stack = mmap(NULL, page + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(mprotect(stack, page, PROT_NONE) == 0);
    CHECK(sigaltstack(&(stack_t){.ss_sp = stack + page, .ss_size = size}, NULL) == 0);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = quit, .sa_flags = SA_ONSTACK}, NULL);
    stack_overflow();
}

CASE(crash_without_descriptors)
{
    calls("first", 1);
    use_up_descriptors();
    segv();
}

CASE(killed_while_waiting)
{
    work();
    tarry_start("waiting");
    sleep_ms(2600);
    raise(SIGKILL);
}
