/* The text files that a run leaves, as the keeper or a process writes them. */
#ifndef TARRY_FORMAT_TAU_OUTPUT_H
#define TARRY_FORMAT_TAU_OUTPUT_H

#include "format/profile.h"

/* `wishes` are of enum spool_wish. profile.N.C.T take the place of an earlier run's files. Returns 0 or an
 * errno. */
int tau_write_wished(const char *folder, struct profile *profile, uint32_t wishes);

#endif
