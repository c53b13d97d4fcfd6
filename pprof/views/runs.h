/* The table of `tarry runs`. */
#ifndef TARRY_PPROF_VIEWS_RUNS_H
#define TARRY_PPROF_VIEWS_RUNS_H

#include "pprof/output/output.h"
#include "pprof/read/run.h"

/* `runs` is from run_open_all. Reads one rank of each, for its command. */
void runs_print(struct output *out, GPtrArray *runs);

#endif
