/* Each case completes 1,000 calls of "step" inside "solver", which is still running when it ends. */
#define _GNU_SOURCE
#include "runtime/cases.h"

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

CASE(killed_while_waiting)
{
    work();
    tarry_start("waiting");
    sleep_ms(2600);
    raise(SIGKILL);
}
