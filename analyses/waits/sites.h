/* Waits by the place in the source where they happen. */
#ifndef TARRY_ANALYSES_WAITS_SITES_H
#define TARRY_ANALYSES_WAITS_SITES_H

#include "analyses/waits/waits.h"
#include "symbols/symbols.h"

struct placed_wait {
    const struct waits_wait *wait;
    uint32_t timer; /* of the call that waited */
    uint32_t rank, late_rank;
    struct symbol place; /* all empty if the trace has no address */
};

/* The waits of one state, timer and place, over all ranks. */
struct wait_site {
    /* Of the rank and path that caused most of it, one of the waits. */
    const struct placed_wait *example;
    double time, example_time, most; /* most: on one rank */
    uint64_t count;
    GArray *ranks; /* uint32_t, ascending: those that waited */
};

struct wait_sites {
    GArray *waits; /* struct placed_wait */
    GArray *sites; /* struct wait_site, the longest first */
};

/* The waits of the ranks and threads that the filter takes, where it takes the call or its cause. */
struct wait_sites wait_sites_gather(const struct waits *waits, const struct filter *filter);
void wait_sites_free(struct wait_sites *sites);

bool waits_filter_stream(const struct waits *waits, const struct filter *filter, uint32_t stream);
/* False for TRACE_NONE. */
bool waits_filter_path(const struct waits *waits, const struct filter *filter, uint32_t path);

#endif
