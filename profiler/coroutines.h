/* Timers on threads that switch between stacks. The calls of the thread's own stack stay open while a
 * coroutine runs above them. Those of a coroutine end when it yields, and go on when it is resumed. */
#ifndef TARRY_PROFILER_COROUTINES_H
#define TARRY_PROFILER_COROUTINES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Before a switch that leaves all calls open: those that come after it are a coroutine's. */
void coroutine_begin(void);
/* How many open calls are the running coroutine's. */
size_t coroutine_depth(void);
/* False, with one warning, if they have to stay open. */
bool coroutine_can_suspend(size_t depth);
/* Ends that many calls, and stores their timers. */
void coroutine_suspend(uint32_t *timers, size_t depth);
/* On any thread. Counts no call. */
void coroutine_resume(const uint32_t *timers, size_t depth);

#endif
