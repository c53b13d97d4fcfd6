/* The entry points of GCC's libgomp that Tarry stands in for: those that GCC 4.9 and later call. */
#ifndef TARRY_ADAPTERS_OPENMP_GOMP_H
#define TARRY_ADAPTERS_OPENMP_GOMP_H

#include "adapters/libc/next.h"
#include "rts/rts.h"

typedef void gomp_body(void *data);
typedef void gomp_copier(void *to, void *from);

#define GOMP_CHUNKED_LOOPS(X)                  \
    X(GOMP_parallel_loop_static)               \
    X(GOMP_parallel_loop_dynamic)              \
    X(GOMP_parallel_loop_guided)               \
    X(GOMP_parallel_loop_nonmonotonic_dynamic) \
    X(GOMP_parallel_loop_nonmonotonic_guided)
#define GOMP_RUNTIME_LOOPS(X)                  \
    X(GOMP_parallel_loop_runtime)              \
    X(GOMP_parallel_loop_nonmonotonic_runtime) \
    X(GOMP_parallel_loop_maybe_nonmonotonic_runtime)
#define GOMP_BARRIERS(X) X(GOMP_barrier) X(GOMP_loop_end) X(GOMP_sections_end)
#define GOMP_CANCELLABLE_BARRIERS(X) \
    X(GOMP_barrier_cancel) X(GOMP_loop_end_cancel) X(GOMP_sections_end_cancel)
#define GOMP_TASK_WAITS(X) X(GOMP_taskwait) X(GOMP_taskgroup_end)
/* The second takes unsigned bounds, which travel the same way. */
#define GOMP_TASK_LOOPS(X) X(GOMP_taskloop) X(GOMP_taskloop_ull)
#define GOMP_FUNCTIONS(X)        \
    GOMP_CHUNKED_LOOPS(X)        \
    GOMP_RUNTIME_LOOPS(X)        \
    GOMP_BARRIERS(X)             \
    GOMP_CANCELLABLE_BARRIERS(X) \
    GOMP_TASK_WAITS(X)           \
    GOMP_TASK_LOOPS(X)           \
    X(GOMP_parallel)             \
    X(GOMP_parallel_sections)    \
    X(GOMP_parallel_reductions)  \
    X(GOMP_task)                 \
    X(GOMP_single_copy_start)    \
    X(GOMP_critical_start)       \
    X(GOMP_critical_name_start)  \
    X(GOMP_ordered_start)

#define DECLARE_CHUNKED_LOOP(name)                                                                       \
    INTERPOSED void name(gomp_body *body, void *data, unsigned threads, long start, long end, long step, \
                         long chunk, unsigned flags);
#define DECLARE_RUNTIME_LOOP(name)                                                                       \
    INTERPOSED void name(gomp_body *body, void *data, unsigned threads, long start, long end, long step, \
                         unsigned flags);
#define DECLARE_WAIT(name) INTERPOSED void name(void);
#define DECLARE_CANCELLABLE(name) INTERPOSED bool name(void);
#define DECLARE_TASK_LOOP(name)                                                                     \
    INTERPOSED void name(gomp_body *body, void *data, gomp_copier *copy, long size, long alignment, \
                         unsigned flags, unsigned long tasks, int priority, long start, long end,   \
                         long step);
GOMP_CHUNKED_LOOPS(DECLARE_CHUNKED_LOOP)
GOMP_RUNTIME_LOOPS(DECLARE_RUNTIME_LOOP)
GOMP_BARRIERS(DECLARE_WAIT)
GOMP_TASK_WAITS(DECLARE_WAIT)
GOMP_CANCELLABLE_BARRIERS(DECLARE_CANCELLABLE)
GOMP_TASK_LOOPS(DECLARE_TASK_LOOP)
INTERPOSED void GOMP_parallel(gomp_body *body, void *data, unsigned threads, unsigned flags);
INTERPOSED void GOMP_parallel_sections(gomp_body *body, void *data, unsigned threads, unsigned count,
                                       unsigned flags);
INTERPOSED unsigned GOMP_parallel_reductions(gomp_body *body, void *data, unsigned threads, unsigned flags);
INTERPOSED void GOMP_task(gomp_body *body, void *data, gomp_copier *copy, long size, long alignment,
                          bool may_defer, unsigned flags, void **depend, int priority, void *detach);
INTERPOSED void *GOMP_single_copy_start(void);
INTERPOSED void GOMP_critical_start(void);
INTERPOSED void GOMP_critical_name_start(void **name);
INTERPOSED void GOMP_ordered_start(void);

/* One loaded OpenMP runtime. Python's packages may each bring their own. */
struct gomp {
#define GOMP_MEMBER(name) __typeof__(name) *name;
    GOMP_FUNCTIONS(GOMP_MEMBER)
    bool has_ompt; /* LLVM's libomp has these entry points too, and reports on its own */
};

/* That of the timed region in which the thread works, or last worked if it is a worker; else NULL. */
extern RTS_THREAD_LOCAL const struct gomp *gomp_of_thread;

/* The runtime that the code at this address would have called without Tarry. */
const struct gomp *gomp_for_code(const void *address);

#endif
