/* What is set aside at the start, so that a program which ends short of memory or stack keeps its profile. */
#ifndef TARRY_RTS_RESERVE_H
#define TARRY_RTS_RESERVE_H

#include "rts/rts.h"

/* Takes address space, and touches none of it. */
void rts_reserve_take(void);
/* Gives the memory back to the system, for malloc to find. */
void rts_reserve_release(void);

/* Runs `work`, on a spare stack and with signals blocked if the thread's own stack may be small.
 * Safe in a signal handler. */
void rts_with_ample_stack(void (*work)(void *argument), void *argument);

#endif
