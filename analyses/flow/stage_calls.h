/* What one process's pipeline rings hold, checked. */
#ifndef TARRY_ANALYSES_FLOW_STAGE_CALLS_H
#define TARRY_ANALYSES_FLOW_STAGE_CALLS_H

#include "format/profile.h"

#include <glib.h>

/* One frame in one stage. */
struct stage_call {
    uint64_t frame;
    uint64_t start_ticks, end_ticks;
    const char *device_type; /* "" for none */
    int32_t device_id;
    uint32_t lane : 31; /* from 0; calls of one stage and lane never overlap */
    uint32_t open : 1;  /* had not ended; unless the process exited, it counts up to the last heartbeat */
};

/* Strings are the profile's. */
struct stage_calls {
    const char *pipeline, *stage;
    uint32_t ring_frames;
    uint32_t lanes;           /* the most calls at once */
    struct stage_call *calls; /* by start */
    size_t count;
};

/* struct stage_calls for each stage, in the order in which they were made; g_array_unref frees all.
 * NULL if a record is unsound, and then `fault` gets a static phrase such as "has a bad stage". */
GArray *stage_calls_read(const struct profile *profile, const char **fault);

#endif
