/* The process's trace file. Call these under the runtime's lock. */
#ifndef TARRY_PROFILER_TRACE_FILE_H
#define TARRY_PROFILER_TRACE_FILE_H

#include "format/trace.h"

#include <stddef.h>

/* Creates the file, the first time. False once the trace has ended. */
bool trace_file_open(void);
/* False if the trace has ended, now or before; the first failure says why. */
bool trace_file_append(const struct trace_chunk *chunk);
void trace_file_fail(int error);
/* Makes a folder for traces that is not the profiles' stand on its own. Not under the lock. */
void trace_file_finish(void);
void trace_file_forget(void);
/* From a traced thread, with or without the lock. */
void trace_file_note_own_message(void);

/* The folder for traces, absolute. False if it does not fit. */
bool trace_folder(char *result, size_t size);

#endif
