/* The many ways in which a process ends. In each it asks the keeper to save the profile, and waits for that:
 * the next line of a job script may read it. If there is no keeper, it saves the profile itself. */
#ifndef TARRY_PROFILER_PROCESS_ENDINGS_H
#define TARRY_PROFILER_PROCESS_ENDINGS_H

#include "profiler/profiler.h"

/* When the library is loaded. */
void endings_watch_exit(void);
/* Fatal signals are caught if the program cannot tell, or if the run would otherwise be lost. */
void endings_catch_signals(void);

/* Safe in a signal handler and in a child of vfork: */

/* Says how the process is about to end, though it may yet do more. */
void endings_announce(enum image_ending ending, int status);
/* Just before _exit. */
void endings_quit(int status);
/* Before an exec of this file, which may be NULL, and after one that failed. */
void endings_replace(const char *path);
void endings_retract(void);

#endif
