/* `tarry frames`. */
#ifndef TARRY_PPROF_VIEWS_FRAMES_H
#define TARRY_PPROF_VIEWS_FRAMES_H

#include "pprof/analyses/frame_compare.h"
#include "pprof/analyses/frames.h"
#include "pprof/output/output.h"

/* `incomplete`: some of the run's files were left out. */
void view_frames(struct output *out, const struct frames *frames, bool incomplete);

/* Runs the comparison to its end and closes it. Lists up to `limit` frames, or all for 0. */
bool view_comparison(struct output *out, struct comparison *comparison, uint64_t limit, bool *same,
                     GError **error);

#endif
