/* Puts a new thread's work under the timer that created the thread. */
#include "adapters/libc/next.h"
#include "adapters/sampling/sampling.h"
#include "profiler/thread.h"
#include "profiler/timers.h"

#include <stdlib.h>
#include <threads.h>

struct launch {
    void *(*body)(void *);
    int (*c11_body)(void *);
    void *argument;
    tarry_parent parent;
};

/* NULL if the thread is to start untouched. */
static struct launch *prepare(struct launch launch)
{
    RTS_KEEP_ERRNO;
    if (!rts_own_work)
        profiler_start_candidate();
    const tarry_timer *creator = tarry_current_timer();
    bool serves_mpi = creator && timer_of(creator)->flags & TIMER_MPI;
    struct launch *copy = profiler_is_running() && !rts_own_work && !serves_mpi ? malloc(sizeof *copy) : NULL;
    if (copy) {
        *copy = launch;
        copy->parent = thread_parent_to_pass();
    }
    return copy;
}

static struct launch arrive(struct launch *copy)
{
    struct launch launch = *copy;
    free(copy);
    thread_spawned(launch.parent);
    return launch;
}

static void *run(void *copy)
{
    struct launch launch = arrive(copy);
    return launch.body(launch.argument);
}

static int run_c11(void *copy)
{
    struct launch launch = arrive(copy);
    return launch.c11_body(launch.argument);
}

INTERPOSED int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*body)(void *),
                              void *argument)
{
    struct launch *launch = prepare((struct launch){.body = body, .argument = argument});
    int error = NEXT(pthread_create)(thread, attributes, launch ? run : body, launch ? launch : argument);
    if (error)
        free(launch);
    return error;
}

/* The first call installs libc's handler in place of the sampler's. */
INTERPOSED int pthread_cancel(pthread_t thread)
{
    int error = NEXT(pthread_cancel)(thread);
    alarms_take_signal_back();
    return error;
}

INTERPOSED int thrd_create(thrd_t *thread, thrd_start_t body, void *argument)
{
    struct launch *launch = prepare((struct launch){.c11_body = body, .argument = argument});
    int result = NEXT(thrd_create)(thread, launch ? run_c11 : body, launch ? launch : argument);
    if (result != thrd_success)
        free(launch);
    return result;
}
