/* Adds up threads' rows by name, as TAU's pprof does. */
#ifndef TARRY_PPROF_TOTALS_H
#define TARRY_PPROF_TOTALS_H

#include "pprof/report.h"
#include "reader/support/catalog.h"
#include "reader/tau/sheet.h"

struct tau_figures {
    double calls, child_calls, exclusive, inclusive, squares;
};

/* The item of a timer; its key is its name as printed. */
struct tau_timer {
    struct tau_figures thread, total; /* `thread` is of the latest sheet */
    uint64_t latest_sheet, sheets;
    struct tau_figures min, max; /* among the sheets that have it */
    const char *group;           /* interned */
    bool repeats;                /* see tau_row_repeats */
    size_t index;                /* in name order; see tau_totals_by_name */
};

struct tau_pooled_event {
    struct sheet_event thread;
    uint64_t latest_sheet;
    size_t index;
};

struct tau_totals {
    const struct tau_options *options;
    struct catalog spellings, timers, events;
    GPtrArray *thread_timers, *thread_events; /* those of the latest sheet */
    uint64_t sheets;
    struct tau_timer base; /* the largest inclusive value, of which percentages are taken */
    const char *heading;   /* of the first sheet; interned */
    bool holds_times, has_squares;
};

struct tau_totals *tau_totals_new(const struct tau_options *options);
void tau_totals_free(struct tau_totals *totals);
void tau_totals_add(struct tau_totals *totals, const struct sheet *sheet);
/* Adds the totals and extremes of timers, and frees `more`. */
void tau_totals_merge(struct tau_totals *totals, struct tau_totals *more);
/* Forgets the figures, and keeps the names. */
void tau_totals_restart(struct tau_totals *totals);

/* All timers in name order. Sets the index of each, and of each event. */
GPtrArray *tau_totals_by_name(struct tau_totals *totals);
/* Sorts timers or events. */
void tau_sort_by_name(GPtrArray *items);

void tau_figures_add(struct tau_figures *sum, const struct tau_figures *more);

#endif
