/* What the code that writes chunks needs of the code that encodes events. */
#ifndef TARRY_PROFILER_TRACE_EVENTS_H
#define TARRY_PROFILER_TRACE_EVENTS_H

#include "profiler/trace/trace.h"

void trace_note_flush(struct trace_buffer *buffer, uint64_t start, uint64_t end);

#endif
