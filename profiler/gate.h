/* Which groups may start: the program's mask, unless timers are paused. */
#ifndef TARRY_PROFILER_GATE_H
#define TARRY_PROFILER_GATE_H

#include "profiler/profiler.h"

/* Whether starts of a timer in these groups may ever have been skipped. */
bool gate_was_ever_closed(tarry_groups groups);

#endif
