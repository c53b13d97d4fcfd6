/* What the profile says about the run and where it ran. */
#ifndef TARRY_PROFILER_PROCESS_METADATA_H
#define TARRY_PROFILER_PROCESS_METADATA_H

/* Under the lock: stores the pairs so far, and those that describe the process, in a new image. */
void metadata_store_all(void);
/* Notes where the process and its threads may run. The keeper says what places those CPUs are in. */
void metadata_note_cpus(void);
/* Around the part of a run between MPI_Init and MPI_Finalize. Ranks spin in MPI, so their CPU time
 * alone does not tell whether they computed or slept outside it. */
void metadata_begin_work(void);
void metadata_end_work(void);

#endif
