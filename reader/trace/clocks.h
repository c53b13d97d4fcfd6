#ifndef TARRY_READER_TRACE_CLOCKS_H
#define TARRY_READER_TRACE_CLOCKS_H

#include "reader/trace/trace.h"

/* Gives each process its clock, and the trace its epoch and duration. Several clocks are aligned by
 * the messages between them, and what still ends before its cause is repaired. */
void clocks_align(struct trace *trace);

#endif
