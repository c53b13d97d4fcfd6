/* The table of `tarry runs`. */
#ifndef TARRY_VIEWS_RUNS_H
#define TARRY_VIEWS_RUNS_H

#include "reader/runs/run.h"
#include "views/output/output.h"

/* `runs` is from run_open_all. Reads one rank of each, for its command. */
void runs_print(struct output *out, GPtrArray *runs);

#endif
