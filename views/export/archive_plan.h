/* The tar stream of an archive, laid out before any of it is read, so that workers can each fill a
 * frame of it. For archive_write.c. */
#ifndef TARRY_VIEWS_EXPORT_ARCHIVE_PLAN_H
#define TARRY_VIEWS_EXPORT_ARCHIVE_PLAN_H

#include "reader/archive/archive.h"
#include "views/export/archive_traces.h"

struct archive_plan {
    struct run *run;
    struct archive_layout layout;
    GArray *origins;        /* one for each member */
    struct run_file *files; /* see archive_pack_index */
    GStringChunk *names;
    GPtrArray *traces;        /* struct packed_trace * */
    struct trace_mend *mends; /* one for each of the run's files */
};

/* Collective. `plan` has to be cleared even if this fails. */
bool archive_plan_make(struct archive_plan *plan, struct run *run, bool with_traces, GError **error);
void archive_plan_clear(struct archive_plan *plan);

/* One for each thread that fills frames. */
struct archive_filler {
    struct source source;
    struct buffer image; /* the last that was sealed, which may reach into the next frame */
    const struct run_file *sealed;
};

/* Reads a part of the stream into zeroed memory. */
bool archive_plan_fill(const struct archive_plan *plan, struct archive_filler *filler, uint64_t offset,
                       char *bytes, size_t size, GError **error);

#endif
