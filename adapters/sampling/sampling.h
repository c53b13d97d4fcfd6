/* What the parts of the sampler share. */
#ifndef TARRY_ADAPTERS_SAMPLING_SAMPLING_H
#define TARRY_ADAPTERS_SAMPLING_SAMPLING_H

#include "rts/rts.h"

/* While it is set, the thread's samples are dropped: it only spins until there is work. */
extern RTS_THREAD_LOCAL bool sampling_is_muted;

/* alarms.c: a signal to each thread after every period of its CPU time. */

/* Called in a signal handler, with the interrupted address and the number of periods that passed. */
typedef void alarm_action(uintptr_t address, unsigned periods);
/* Arms the threads that there are. False, after a warning, if there can be no alarms. */
bool alarms_start(uint64_t period_ns, alarm_action *action);
void alarms_thread_spawned(void);
void alarms_thread_ending(void);
void alarms_forked(void);

/* modules.c: has the modules of sampled addresses listed, which a handler cannot do itself. */

/* Safe in a signal handler. */
void modules_want(uintptr_t address);
void modules_list_wanted(void);

/* callers.c: unwinding. */

void callers_start(void);
/* In the handler: the number of the interrupted function's chain of callers, or 0. */
uint32_t callers_record(uintptr_t address);
void callers_forked(void);

#endif
