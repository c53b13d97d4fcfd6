/* A forked child leaves its parent's image alone, and starts an empty one if it comes to be measured. */
#ifndef TARRY_PROFILER_PROCESS_FORK_H
#define TARRY_PROFILER_PROCESS_FORK_H

void fork_watch(void);

#endif
