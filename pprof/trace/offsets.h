/* What to add to each of several clocks, so that effects follow their causes.
 *
 * The quickest message each way between two clocks bounds their difference from both sides, as a
 * round trip would. Clocks that are already within those bounds stay; others go to the middle. */
#ifndef TARRY_PPROF_TRACE_OFFSETS_H
#define TARRY_PPROF_TRACE_OFFSETS_H

#include "pprof/trace/trace.h"

struct offsets;

struct offsets *offsets_new(uint32_t clock_count, int64_t duration);
void offsets_observe(struct offsets *offsets, uint32_t from, int64_t cause, uint32_t to, int64_t effect);
/* Moves each clock's base, and returns true, if that is enough for all that was observed.
 * Otherwise it gives them drifts, which may still leave an effect before its cause. */
bool offsets_apply(struct offsets *offsets, struct trace_clock *clocks);
void offsets_free(struct offsets *offsets);

#endif
