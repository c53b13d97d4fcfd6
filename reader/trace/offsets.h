/* What to add to each of several clocks, so that effects follow their causes.
 *
 * The quickest message each way between two clocks bounds their difference from both sides, as a
 * round trip would. Clocks that are already within those bounds stay; others go to the middle. */
#ifndef TARRY_READER_TRACE_OFFSETS_H
#define TARRY_READER_TRACE_OFFSETS_H

#include "reader/trace/trace.h"

struct offsets;

struct offsets *offsets_new(uint32_t clock_count, int64_t duration);
void offsets_observe(struct offsets *offsets, uint32_t from, int64_t cause, uint32_t to, int64_t effect);

enum alignment {
    CLOCKS_AGREE,   /* with all that was observed */
    CLOCKS_SHIFTED, /* they do now that their bases have moved */
    CLOCKS_DRIFT,   /* they were given drifts, which may still leave an effect before its cause */
};
enum alignment offsets_apply(struct offsets *offsets, struct trace_clock *clocks);
void offsets_free(struct offsets *offsets);

#endif
