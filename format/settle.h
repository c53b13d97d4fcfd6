/* Makes a decoded call tree add up. */
#ifndef TARRY_FORMAT_SETTLE_H
#define TARRY_FORMAT_SETTLE_H

#include "format/profile.h"

/* On entry the nodes hold what the image did, with open calls added to their inclusive time, and
 * `folded[n]` is the time of node n's folded children. On return no time is negative, a node's
 * inclusive time is its exclusive time plus its children's, and child calls and recursion are
 * filled in. `marks` is as for thread_decode. False if memory ran out. */
bool settle_tree(struct profile *profile, struct profile_thread *thread, const double *folded,
                 uint32_t *marks);

#endif
