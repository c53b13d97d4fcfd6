#ifndef TARRY_VIEWS_EXPORT_TAU_TRACE_H
#define TARRY_VIEWS_EXPORT_TAU_TRACE_H

#include "reader/runs/run.h"

/* All threads in one file of TAU's records, by time, as its tau_treemerge.pl leaves them. */
bool export_tau_trace_merged(struct run *run, const char *trace_path, const char *edf_path, GError **error);

#endif
