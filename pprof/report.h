/* What TAU's pprof prints. docs/pprof.md lists where it differs. */
#ifndef TARRY_PPROF_REPORT_H
#define TARRY_PPROF_REPORT_H

#include "reader/runs/run.h"

enum tau_sort {
    TAU_SORT_INCLUSIVE,
    TAU_SORT_EXCLUSIVE,
    TAU_SORT_CALLS,
    TAU_SORT_CHILD_CALLS,
    TAU_SORT_EXCLUSIVE_PER_CALL,
    TAU_SORT_INCLUSIVE_PER_CALL,
    TAU_SORT_DEVIATION,
};

struct tau_options {
    const char *prefix; /* for the first line */
    const char *metric; /* NULL for that of the MULTI__ folder, else time, else the first */
    enum tau_sort sort;
    bool ascending, summary_only, plain_milliseconds, keep_locations, list, dump, extremes;
    size_t most_rows; /* 0 for all */
    const uint32_t *nodes;
    size_t node_count; /* 0 for all */
};

/* Prints on stdout. */
bool tau_report(struct run *run, const struct tau_options *options, GError **error);

#endif
