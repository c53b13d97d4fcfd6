/* Finding a process's trace file, and stepping through the heads of its chunks. */
#ifndef TARRY_READER_TRACE_TRACE_FILE_H
#define TARRY_READER_TRACE_TRACE_FILE_H

#include "format/trace.h"
#include "reader/runs/walk.h"

#define TRACE_TOO_NEW "has a newer trace format than this Tarry reads; upgrade Tarry"

/* Free these with g_free. */

/* The name, without a folder, under which the file is found beside the profile or any copy of it. */
char *trace_file_name(const struct process *process, const struct trace_status *status);
/* If there is no such file, where it was expected. `unpacked` is from run_unpack_traces. */
char *trace_file_find(const struct run *run, const char *unpacked, const struct process *process,
                      const struct trace_status *status);

bool trace_chunk_is_plausible(const struct trace_chunk *chunk);

/* These return NULL or a fault, as in source.h. */
const char *trace_file_read_header(int file, struct trace_file_header *header, uint64_t *size);
/* The end of the file is a fault too: only an image can tell whether more should follow. */
const char *trace_file_read_chunk_head(int file, uint64_t size, uint64_t offset, struct trace_chunk *head);

#endif
