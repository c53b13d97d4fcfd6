/* The many ways in which a process ends, and what is saved in each. */
#ifndef TARRY_PROFILER_PROCESS_ENDINGS_H
#define TARRY_PROFILER_PROCESS_ENDINGS_H

#include "profiler/profiler.h"

/* When the library is loaded. */
void endings_watch_exit(void);

/* Fatal signals are caught if the program cannot tell, or if the run would otherwise be lost. */
bool endings_are_caught(void);
void endings_catch_signals(void);

/* Safe in a signal handler and in a child of vfork: */

/* Says in the image how the process is about to end, and saves it if need be. */
void endings_announce(enum image_ending ending, int status);
/* Takes back IMAGE_REPLACED, after an exec that failed. */
void endings_retract(void);

#endif
