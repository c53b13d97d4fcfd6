/* Getting the profile onto the disk: through the keeper if there is one, else from the process itself. */
#ifndef TARRY_PROFILER_PROCESS_SAVING_H
#define TARRY_PROFILER_PROCESS_SAVING_H

#include "profiler/profiler.h"

/* All of this is safe in a signal handler. Wishes are of enum spool_wish. */

/* Returns when they have been carried out, or have failed with a warning. */
void saving_save(uint32_t wishes);
/* The text that an exit leaves, as a wish; may be 0. */
uint32_t saving_usual_text(void);
/* TAU's answer to SIGUSR1. */
void saving_dump_soon(void);
/* Whether the process has had to write its native profile itself. */
bool saving_is_own_job(void);
/* Unless the errno is 0, warns that the profile, native or text, cannot be written. */
void saving_complain(int error);
void saving_forked(void);

#endif
