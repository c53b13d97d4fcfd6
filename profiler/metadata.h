/* What the profile says about the run and where it ran. */
#ifndef TARRY_PROFILER_METADATA_H
#define TARRY_PROFILER_METADATA_H

#include "rts/topology.h"

/* Under the lock: stores the pairs so far, and those that describe the process, in a new image. */
void metadata_store_all(void);
/* Notes where the process and its threads may run. Not under the lock. */
void metadata_note_placement(enum topology_effort effort);

#endif
