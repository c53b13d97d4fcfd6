/* `tarry frames`. */
#ifndef TARRY_PPROF_VIEWS_FRAMES_H
#define TARRY_PPROF_VIEWS_FRAMES_H

#include "pprof/analyses/frame_compare.h"
#include "pprof/analyses/frames.h"
#include "pprof/output/output.h"
#include "pprof/views/order.h"

/* These choose rows; figures are those of the whole pipeline. */
struct frame_options {
    const struct filter *filter;
    struct order order;
};

/* `incomplete`: some of the run's files were left out. */
void view_frames(struct output *out, const struct frames *frames, const struct frame_options *options,
                 bool incomplete);

/* Runs the comparison to its end and closes it. Lists up to `limit` frames, or all for 0. */
bool view_comparison(struct output *out, struct comparison *comparison, uint64_t limit, bool *same,
                     GError **error);

#endif
