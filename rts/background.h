/* Tarry's own threads: the heartbeat, and the ticker of economy mode. They block all signals, have
 * descriptors of their own, and end when the program's last thread does. */
#ifndef TARRY_RTS_BACKGROUND_H
#define TARRY_RTS_BACKGROUND_H

#include "rts/rts.h"

enum background_request {
    REQUEST_TICKER = 1,
    REQUEST_DUMP = 2, /* this and the rest are passed on to `beat` */
    REQUEST_BEAT = 4,
    REQUEST_SNAPSHOT = 8,
};

/* Calls `beat` at least once a second, and soon after each request. */
void rts_heartbeat_start(void (*beat)(unsigned requests));
/* Safe in a signal handler. */
void rts_heartbeat_request(unsigned requests);
/* The same, and returns once the beat that saw the requests has ended, or after two seconds. Does
 * nothing under the lock, which the beat would need. */
void rts_heartbeat_delegate(unsigned requests);
/* Call it when the main thread ends by pthread_exit. */
void rts_main_thread_leaving(void);
bool rts_is_background_thread(void);
/* In a forked child, which has neither thread. */
void rts_background_forked(void);

/* The ticks at the ticker's last step, every millisecond or less; 0 until it runs. */
struct coarse_clock {
    _Alignas(64) uint64_t ticks; /* on a cache line of its own */
};
extern struct coarse_clock rts_coarse_clock;

static inline uint64_t rts_coarse_ticks(void)
{
    return __atomic_load_n(&rts_coarse_clock.ticks, __ATOMIC_RELAXED);
}

#endif
