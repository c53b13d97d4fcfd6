/* A hung job in words: its cause, and its ranks grouped by where they stand. */
#ifndef TARRY_VIEWS_HANG_H
#define TARRY_VIEWS_HANG_H

#include "analyses/live/hang.h"
#include "views/output/output.h"

void view_hang(struct output *out, const struct live *live, const struct hang *hang);
/* `most` is 0 for all. */
void view_rank_groups(struct output *out, const struct live *live, size_t most);

/* Free these with g_free. */

/* "main => solve => MPI_Recv". Text has brief names, and the call site. */
char *live_stack_text(const struct output *out, const struct live_thread *thread);
/* "from rank 1, tag 7", or what has become of a rank that no longer runs; else "". */
char *live_wait_text(const struct live_rank *rank, const struct live_thread *thread);

#endif
