/* Which groups may start: the program's mask, unless timers are paused. */
#ifndef TARRY_PROFILER_GATE_H
#define TARRY_PROFILER_GATE_H

#include "profiler/profiler.h"

/* Whether starts of a timer in these groups may ever have been skipped. */
bool gate_was_ever_closed(tarry_groups groups);

/* TAU's answer to SIGUSR2. */
void gate_toggle_by_signal(void);
/* No timer starts or stops from now on. */
void gate_shut(void);

/* Under the lock: notes in a new image whether measuring is off. */
void gate_store_pauses(void);
void gate_forked(void);

#endif
