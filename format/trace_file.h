/* Appending to a trace file, as the keeper or a process without one does. Safe in a signal handler. */
#ifndef TARRY_FORMAT_TRACE_FILE_H
#define TARRY_FORMAT_TRACE_FILE_H

#include "format/trace.h"

/* Start with all zeroes. */
struct trace_file {
    uint64_t written; /* bytes that are whole */
    uint64_t reserve; /* of the disk, which the trace must leave free */
    uint64_t next_room_check;
};

/* Both return 0 or an errno. ENOSPC also says that the trace has had its share of the disk. */

/* Writes the header, or finds the end of the file's whole chunks if it has one. */
int trace_file_begin(struct trace_file *trace, int file);
int trace_file_append(struct trace_file *trace, int file, const void *chunks, size_t size);

#endif
