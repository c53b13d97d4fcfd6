/* OpenMP as timers, whichever runtime reports it.
 *
 * Each thread's share of a parallel region is one call of the region's timer, under the timer that
 * was open where the region began. A worker's share ends when it reaches the closing barrier: no
 * runtime tells in time when that barrier opens. The starting thread's share includes its wait. */
#ifndef TARRY_ADAPTERS_OPENMP_TEAM_H
#define TARRY_ADAPTERS_OPENMP_TEAM_H

#include "profiler/profiler.h"

enum team_wait { TEAM_BUSY, TEAM_BARRIER, TEAM_TASKWAIT, TEAM_CRITICAL, TEAM_ORDERED, TEAM_WAITS };

/* What a thread is doing. A timer is NULL if it did not start. */
struct member {
    enum { MEMBER_SERIAL, MEMBER_LEADING, MEMBER_WORKING, MEMBER_RESTING, MEMBER_IN_TASK } state;
    enum team_wait wait;
    tarry_timer *running, *waiting;
    tarry_parent region; /* the path of the region's timer */
};
extern RTS_THREAD_LOCAL struct member team_self;

/* The caller keeps these from the begin to the end. */
struct region {
    tarry_timer *timer;
    tarry_parent outside, inside;
    struct member leader_before;
};

struct task {
    struct member before;
};

/* Starts the profiler. If this is false, call nothing else. */
bool team_is_measured(void);

/* On the thread that meets the region. The timer is named after the code at `address`. */
void team_region_begin(struct region *region, uintptr_t address);
void team_region_end(const struct region *region);

/* On the other threads. A second end has no effect. */
void team_share_begin(const struct region *region);
void team_share_end(void);

/* An end with no begin has no effect, nor has a wait within another. */
void team_wait_begin(enum team_wait wait);
void team_wait_end(enum team_wait wait);

/* An explicit task interrupts the thread's wait, or its rest in the closing barrier. An untied one
 * may run in parts, which are one call. */
void team_task_begin(struct task *task, bool is_resumed);
void team_task_end(const struct task *task);

#endif
