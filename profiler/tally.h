/* The calling thread's tallies and stats: see struct image_key. Safe in signal handlers. */
#ifndef TARRY_PROFILER_TALLY_H
#define TARRY_PROFILER_TALLY_H

#include "profiler/thread.h"

/* Find or make the record. Never NULL, and it never moves: a caller may keep it for this thread
 * until a fork. A count of 0 tells that it is new, or was reset. */
static inline struct image_tally *profiler_tally(uint32_t kind, uint32_t node, uint64_t subject);
static inline struct image_stat *profiler_stat(uint32_t kind, uint32_t node, uint64_t subject);

static inline void profiler_stat_add(struct image_stat *stat, double value);

#endif
