/* What keeps the profile's file fresh while the program runs: the work of each heartbeat. */
#ifndef TARRY_PROFILER_PROCESS_PULSE_H
#define TARRY_PROFILER_PROCESS_PULSE_H

void pulse_start(void);

/* Safe in a signal handler: */

/* Stores the time, the identity, and the use of memory and CPU in the header. */
void pulse_update_header(void);
/* The same, and saves a snapshot if the image is not mapped. */
void pulse_publish(void);
/* Under the lock: tells readers how long the file may go unchanged. */
void pulse_note_interval(void);

#endif
