/* Enter and exit. */
#ifndef TARRY_PROFILER_TIMING_H
#define TARRY_PROFILER_TIMING_H

#include "profiler/thread.h"

struct call {
    uint64_t start; /* ticks */
    uint32_t node;  /* NODE_NONE if the call was dropped */
};

static inline bool profiler_may_start(const tarry_timer *timer);
/* Enters the timer, whatever its groups. If the node is not NODE_NONE, profiler_self.thread is set. */
static inline struct call profiler_enter(tarry_timer *timer);
/* Returns the ticks at which the call ended. */
static inline uint64_t profiler_exit(tarry_timer *timer);
/* The node of the innermost open call; NODE_NONE on a thread that is not registered.
 * Safe in a signal handler. */
static inline uint32_t profiler_current_node(void);
/* The timer's number in the image and in traces. */
static inline uint32_t profiler_timer_id(const tarry_timer *timer);

#endif
