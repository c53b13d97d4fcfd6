/* `tarry frames`. */
#ifndef TARRY_VIEWS_FRAMES_H
#define TARRY_VIEWS_FRAMES_H

#include "analyses/flow/frame_compare.h"
#include "analyses/flow/frames.h"
#include "views/order.h"
#include "views/output/output.h"

/* These choose rows; figures are those of the whole pipeline. */
struct frame_options {
    const struct filter *filter;
    struct order order;
};

/* `incomplete`: some of the run's files were left out. */
void view_frames(struct output *out, const struct frames *frames, const struct frame_options *options,
                 bool incomplete);

/* One table of the stages of `count` pipelines. */
void view_stages(struct output *out, const struct frame_pipeline *pipelines, size_t count,
                 const struct frame_options *options);

/* Runs the comparison to its end and closes it. Lists up to `limit` frames, or all for 0. */
bool view_comparison(struct output *out, struct comparison *comparison, uint64_t limit, bool *same,
                     GError **error);

#endif
