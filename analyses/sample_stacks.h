/* The frames that a sample has beneath its timer. */
#ifndef TARRY_ANALYSES_SAMPLE_STACKS_H
#define TARRY_ANALYSES_SAMPLE_STACKS_H

#include "reader/model/model.h"

/* Fills `frames` with at least one struct model_place, outermost first, inlined functions included. It leaves
 * out the code that starts a thread, and the callers that are known to lead to a timer on the sample's path:
 * the function that holds that timer then comes first. */
void sample_stack_list(GPtrArray *frames, const struct model *model, const struct model_tally *sample);

#endif
