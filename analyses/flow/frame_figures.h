/* The arithmetic of frames.h, apart from the reading. */
#ifndef TARRY_ANALYSES_FLOW_FRAME_FIGURES_H
#define TARRY_ANALYSES_FLOW_FRAME_FIGURES_H

#include "analyses/flow/frames.h"

/* Takes a pipeline with its events, by process, and its stages' concurrency. Sorts the events and
 * works out all other figures. `cut_short`: frames may have been left waiting between stages. */
void frame_figures_compute(struct frame_pipeline *pipeline, bool cut_short);

#endif
