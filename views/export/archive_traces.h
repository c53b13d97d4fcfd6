/* The parts of trace files that go into an archive: all but the chunks of other runs. For archive_plan.c. */
#ifndef TARRY_VIEWS_EXPORT_ARCHIVE_TRACES_H
#define TARRY_VIEWS_EXPORT_ARCHIVE_TRACES_H

#include "reader/runs/source.h"

/* A stretch that is kept. It lasts until the next one's packed offset. */
struct kept_part {
    uint64_t offset, packed_offset;
};

struct packed_trace {
    char *name, *path;
    uint64_t packed_size;
    GArray *parts;         /* struct kept_part; the first begins at 0 */
    GHashTable *processes; /* the numbers that the run's processes have in it */
};

/* What an image must say of its trace file, once that has lost chunks. */
struct trace_mend {
    uint64_t place; /* of trace_status.written in the image; 0 if it stays as it is */
    uint64_t written;
};

/* Collective. Adds struct packed_trace * to `traces`, and sets one of `mends` for each of the run's files. */
bool archive_traces_find(struct run *run, GPtrArray *traces, struct trace_mend *mends, GError **error);
void packed_trace_free(struct packed_trace *trace);
/* Returns a fault. `*got` is less than `size` if the file has shrunk. */
const char *packed_trace_read(const struct packed_trace *trace, int descriptor, uint64_t offset, char *bytes,
                              size_t size, size_t *got);

#endif
