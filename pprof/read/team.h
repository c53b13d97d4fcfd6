/* Several copies of a command, started by mpirun, that share one run between them. MPI is loaded
 * only then; otherwise the team is this process alone.
 *
 * A command calls team_join first. From then on run_open and model_build are collective, and so
 * is writing an archive. After those it calls team_leave, and goes on alone. */
#ifndef TARRY_PPROF_READ_TEAM_H
#define TARRY_PPROF_READ_TEAM_H

#include <glib.h>
#include <stdbool.h>

/* Without a launcher, or with no MPI to load, the first copy will do all the work, and the others
 * end here. */
void team_join(void);
/* Call it after a failure too. Returns in the leader alone, which holds the whole result and every
 * problem; the others end with status 0. */
void team_leave(void);

#endif
