/* Several copies of a command, started by mpirun, that share one run between them. MPI is loaded
 * only then; otherwise the team is this process alone.
 *
 * A command calls team_join first. From then on run_open, run_walk (which visits this copy's
 * share), model_build and archive_write are collective. After those it calls team_leave, and goes on alone.
 */
#ifndef TARRY_READER_TEAM_TEAM_H
#define TARRY_READER_TEAM_TEAM_H

#include <glib.h>
#include <stdbool.h>

/* Joins only if a launcher started this process. With no MPI to load, the first copy will do all the
 * work, and the others end here. */
void team_join(void);
/* Call it after a failure too. Returns in the leader alone, which holds the whole result and every
 * problem; the others end with status 0. */
void team_leave(void);

/* For the reader itself. The leader's place is 0. */
unsigned team_place(void);
unsigned team_size(void);
/* This member's part of `count` items is from *first up to *end. */
void team_share(size_t count, size_t *first, size_t *end);

/* Messages between two members arrive in order. `received` is replaced. */
void team_send(unsigned member, const GString *message);
void team_receive(unsigned member, GString *received);

/* These are collective. */

/* Replaces every member's `message` with the leader's. */
void team_broadcast(GString *message);
/* Leaves in the leader's `state` the sum of all, added up along a tree. */
void team_reduce(void *state, void (*pack)(void *state, GString *packed),
                 void (*absorb)(void *state, const GString *packed));
/* Replaces every member's `message` with all of them, joined in order of place. */
void team_join_messages(GString *message);
/* False for all if it was for any; the first member's error then becomes everyone's. */
bool team_agree(bool succeeded, GError **error);

#endif
