/* The way of full chunks to the trace file: through the keeper or, if the process never had one, directly. */
#ifndef TARRY_PROFILER_TRACE_FILE_H
#define TARRY_PROFILER_TRACE_FILE_H

#include "format/trace.h"

/* Under the lock: */

/* Puts the trace's status in the image, the first time. False once the trace has ended. */
bool trace_file_open(void);
/* An empty slot, or NULL if memory ran out. */
struct trace_slot *trace_file_take_slot(void);
void trace_file_forget(void);

/* Not under the lock: */

/* Gives up the slot, whose chunk goes to the file. It waits only if the trace outruns the disk. False if the
 * trace has ended, now or before; the slot then stays in the image. */
bool trace_file_hand_over(struct trace_slot *slot);
/* Ends the trace. The first failure says why. */
void trace_file_fail(int error);
uint32_t trace_file_process(void);
void trace_file_note_own_message(void);

#endif
