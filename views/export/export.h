/* The formats of `tarry export`. Each is a function and a row in formats.def. */
#ifndef TARRY_VIEWS_EXPORT_EXPORT_H
#define TARRY_VIEWS_EXPORT_EXPORT_H

#include "reader/runs/filter.h"
#include "reader/runs/run.h"

#include <stdio.h>

/* A stream format is given an open file, which is stdout or takes the place of OUT once it is whole.
 * A folder format is given OUT, and makes what it needs there. */
struct export_job {
    struct run *run;
    const struct filter *filter;
    FILE *file;       /* stream formats */
    const char *path; /* folder formats */
};

enum export_target { EXPORT_STREAM, EXPORT_FOLDER };

#define FORMAT(name, function, target, help) bool function(const struct export_job *job, GError **error);
#include "views/export/formats.def"
#undef FORMAT

/* For TAU's converters. */

/* NAME.otf2, NAME.def and NAME/ in the job's folder. They take the place of an archive of that name
 * once they are whole. */
bool export_otf2_named(const struct export_job *job, const char *name, GError **error);
/* All threads in one file of TAU's records, by time, as its tau_treemerge.pl leaves them. */
bool export_tau_trace_merged(struct run *run, const char *trace_path, const char *edf_path, GError **error);

#endif
