/* Tarry's native API, for C99 and C++98 on.
 *
 * Every call may be made from any thread, before main and after it, and leaves errno alone.
 * Nothing needs to be initialised. Names are copied; a NULL name stands for "(null)".
 * With -DTARRY_DISABLE the macros compile to nothing. */
#ifndef TARRY_H
#define TARRY_H

#include <stddef.h>
#include <stdint.h>

#define TARRY_VERSION "0.1.0"

#define TARRY_EXPORT __attribute__((visibility("default")))
#ifdef __clang__
#define TARRY_API TARRY_EXPORT
#else
#define TARRY_API TARRY_EXPORT __attribute__((noplt))
#endif
#define TARRY_INLINE static __inline__ __attribute__((always_inline, unused, no_instrument_function))

#ifdef __cplusplus
extern "C" {
#endif

/* Groups. A timer runs if any of its bits is enabled; at first all are. */

typedef uint64_t tarry_groups;
#define TARRY_GROUP_DEFAULT 0xffffffffU
#define TARRY_GROUP_MESSAGE 0x00000001U
#define TARRY_GROUP_USER 0x80000000U
#define TARRY_ALL_GROUPS (~(tarry_groups)0)

/* The mask of a fixed group ("TAU_IO"), or a bit of the name's own that no fixed group uses. */
TARRY_API tarry_groups tarry_group(const char *name);
TARRY_API void tarry_groups_enable(tarry_groups groups);
TARRY_API void tarry_groups_disable(tarry_groups groups);
TARRY_API tarry_groups tarry_groups_enabled(void);
/* Enables just the groups in a list such as "io+m+TAU_FIELD". */
TARRY_API void tarry_groups_select(const char *list);
/* Acts on `--profile LIST` among the arguments; returns its index, or 0. Leaves argv alone. */
TARRY_API int tarry_read_arguments(int argc, char *const *argv);

/* While paused no timer starts; running ones stop as usual, and events still count. */
TARRY_API void tarry_pause(void);
TARRY_API void tarry_resume(void);

/* Timers. They live as long as the process. */

typedef struct tarry_timer {
    tarry_groups groups; /* read-only; the rest of a timer is private */
} tarry_timer;

enum { TARRY_PHASE = 1 };

/* Makes a timer and stores it in *slot, unless another thread got there first; returns *slot.
 * Its name is `name`, then a blank and `type` if that is neither NULL nor empty. Never NULL. */
TARRY_API tarry_timer *tarry_timer_create(tarry_timer **slot, const char *name, const char *type,
                                          tarry_groups groups, const char *group_name, unsigned flags);
/* The one timer that goes by this name, made on first use. Never NULL. */
TARRY_API tarry_timer *tarry_timer_find(const char *name, const char *type, tarry_groups groups,
                                        const char *group_name, unsigned flags);
/* A NULL argument keeps its old value. */
TARRY_API void tarry_timer_relabel(tarry_timer *timer, const char *name, const char *type,
                                   const char *group_name);
TARRY_API void tarry_timer_set_groups(tarry_timer *timer, tarry_groups groups);

struct tarry_timer_labels {
    const char *name, *type, *full_name, *group_name; /* valid as long as the process */
    unsigned id;                                      /* from 0, in order of creation */
};
TARRY_API struct tarry_timer_labels tarry_timer_describe(const tarry_timer *timer);
/* The timer with this id, or NULL past the last. */
TARRY_API tarry_timer *tarry_timer_by_id(unsigned id);

/* What the inline functions below are made of. */
struct tarry_gate {
    tarry_groups starting, stopping;
};
TARRY_EXPORT extern struct tarry_gate tarry_gate;
TARRY_API void tarry_timer_enter(tarry_timer *timer);
TARRY_API void tarry_timer_exit(tarry_timer *timer);

/* Starts the timer on the calling thread; returns 0 if its groups are disabled. */
TARRY_INLINE int tarry_timer_start(tarry_timer *timer)
{
    if (!(timer->groups & __atomic_load_n(&tarry_gate.starting, __ATOMIC_RELAXED)))
        return 0;
    tarry_timer_enter(timer);
    return 1;
}

/* Stopping a timer that is not running, or not the innermost, earns one warning and does no harm. */
TARRY_INLINE void tarry_timer_stop(tarry_timer *timer)
{
    if (timer->groups & __atomic_load_n(&tarry_gate.stopping, __ATOMIC_RELAXED))
        tarry_timer_exit(timer);
}

/* Timers by name, in group TAU_USER. The _n forms take names that need not end in a NUL. */
TARRY_API void tarry_start(const char *name);
TARRY_API void tarry_stop(const char *name);
TARRY_API void tarry_start_n(const char *name, size_t length);
TARRY_API void tarry_stop_n(const char *name, size_t length);

/* The calling thread's innermost running timer, or NULL. */
TARRY_API tarry_timer *tarry_current_timer(void);
/* Stops all of the calling thread's timers. */
TARRY_API void tarry_stop_all(void);
/* Also counts the innermost running call in a row of its own for this value. */
TARRY_API void tarry_parameter(const char *name, int64_t value);

/* One timer's flat totals on one thread. Times are microseconds. */
struct tarry_totals {
    int64_t calls, child_calls;
    double inclusive, exclusive, exclusive_squares;
};
/* Running calls count up to now. `metric` is an index in TAU_METRICS. */
TARRY_API struct tarry_totals tarry_timer_totals(const tarry_timer *timer, int thread, int metric);
/* Adds to the calling thread's flat totals: for time that was measured some other way. */
TARRY_API void tarry_timer_add(tarry_timer *timer, const struct tarry_totals *amount);

/* Events: count, minimum, maximum, mean and deviation of a value. One name is one event. */

typedef struct tarry_event tarry_event;
TARRY_API tarry_event *tarry_event_find(const char *name);
TARRY_API tarry_event *tarry_event_find_n(const char *name, size_t length);
TARRY_API void tarry_event_add(tarry_event *event, double value);
/* Records the value for the current call path too. */
TARRY_API void tarry_event_add_here(tarry_event *event, double value);

/* Work on other threads. */

/* Names the calling thread's current call path. Valid on any thread, as long as the process. */
typedef uint64_t tarry_parent;
TARRY_API tarry_parent tarry_parent_capture(void);
/* Until the matching release, the calling thread's timers appear under `parent`. */
TARRY_API void tarry_parent_adopt(tarry_parent parent);
TARRY_API void tarry_parent_release(void);

/* The run. */

/* A repeated key keeps its first value. */
TARRY_API void tarry_metadata(const char *key, const char *value);
TARRY_API void tarry_set_node(int node);
TARRY_API void tarry_set_context(int context);
TARRY_API int tarry_node(void);
TARRY_API int tarry_context(void);
/* 0 on the main thread; others are numbered from 1 as they first use Tarry. */
TARRY_API int tarry_thread(void);
/* For a forked child: makes it node `node`, with the parent's running timers started anew and,
 * if `keep_totals`, the parent's totals. Without this call a child is a new, empty context. */
TARRY_API void tarry_fork_child(int node, int keep_totals);
/* Writes the profile so far; text files are named PREFIX.N.C.T, with "profile" for NULL. */
TARRY_API void tarry_dump(const char *prefix);
/* Zeroes all timers and events. Running timers start again, with one call. */
TARRY_API void tarry_reset(void);
/* While frozen the call tree gains no paths: new ones fold, and flat totals stay exact. */
TARRY_API void tarry_freeze(int frozen);

TARRY_INLINE tarry_timer *tarry_scope_begin(tarry_timer **slot, const char *name)
{
    tarry_timer *timer = __atomic_load_n(slot, __ATOMIC_ACQUIRE);
    if (__builtin_expect(!timer, 0))
        timer = tarry_timer_create(slot, name, "", TARRY_GROUP_USER, "TAU_USER", 0);
    return tarry_timer_start(timer) ? timer : NULL;
}

TARRY_INLINE void tarry_scope_end(tarry_timer *const *started)
{
    if (*started)
        tarry_timer_exit(*started);
}

#ifdef __cplusplus
}
#endif

#define TARRY_JOIN_(a, b) a##b
#define TARRY_JOIN(a, b) TARRY_JOIN_(a, b)
#define TARRY_LOCAL(name) TARRY_JOIN(name, __LINE__)

/* Times the rest of the enclosing block, in C or C++. The first call names the timer. */
#ifdef TARRY_DISABLE
#define TARRY_SCOPE(name) ((void)0)
#else
#define TARRY_SCOPE(name)                                                                            \
    static tarry_timer *TARRY_LOCAL(tarry_site_);                                                    \
    tarry_timer *const TARRY_LOCAL(tarry_scope_) __attribute__((cleanup(tarry_scope_end), unused)) = \
        tarry_scope_begin(&TARRY_LOCAL(tarry_site_), name)
#endif

#include "tarry/flow.h"
#include "tarry/pipeline.h"
#include "tarry/regions.h"

#endif
