/* The metrics of TAU_METRICS other than time: PAPI's counters, and a few clocks. */
#ifndef TARRY_RTS_COUNTERS_H
#define TARRY_RTS_COUNTERS_H

#include "rts/papi/plugin.h"
#include "rts/rts.h"

struct metric {
    const char *name;
    int counter; /* -1 for time */
    double unit;
};

/* Set by rts_counters_choose. There is at least one metric. */
extern struct metric rts_metrics[IMAGE_MAX_COUNTERS + 1];
extern unsigned rts_metric_count, rts_counter_count;

bool rts_counters_are_asked_for(void);
/* Keeps the metrics that this machine has, and warns of the others. Loads PAPI if it is needed,
 * so not under the lock. Calling it again, as a forked child must, keeps the choice. */
void rts_counters_choose(void);

/* One thread's counters. Only that thread may use them. */
struct counters {
    int64_t values[IMAGE_MAX_COUNTERS]; /* as last read */
    struct papi_sets papi;
};

/* NULL if memory ran out. Counters that cannot be started stay 0, with a warning. */
struct counters *rts_counters_open(void);
void rts_counters_read(struct counters *counters);
void rts_counters_close(struct counters *counters);

#endif
