/* The registry of timers: TAU's FunctionInfo records. */
#ifndef TARRY_PROFILER_TIMERS_H
#define TARRY_PROFILER_TIMERS_H

#include "profiler/profiler.h"
#include "profiler/roster.h"

struct timer {
    tarry_timer handle;
    uint32_t id;            /* 0 in the stand-in for timers that could not be made */
    uint32_t flags;         /* image_timer_flag */
    struct name *full_name; /* empty in a compiled timer that is yet to be named */
    struct name *name, *type, *group;
    struct image_timer *record;
    struct image_timer_code code;
    image_string_id file, backend;
    uint32_t line;
    bool excluded;           /* by the selection file */
    bool warned;             /* of a stop out of turn */
    uint64_t reviewed_calls; /* by economy mode, over all paths and threads */
};

extern struct roster all_timers;

static inline struct timer *timer_of(const tarry_timer *handle)
{
    return (struct timer *)handle;
}

static inline struct timer *timer_numbered(uint32_t id)
{
    return roster_item(&all_timers, id - 1);
}

/* As profiler_timer_find, for a name that is already interned. */
struct timer *timer_find_named(struct name *full_name, const struct timer_spec *spec);

/* Under the lock: stores all timers in a new image, the root first. False if memory ran out. */
bool timers_store_all(void);

#endif
