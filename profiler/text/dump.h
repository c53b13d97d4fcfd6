/* Writing the profile out as text. */
#ifndef TARRY_PROFILER_TEXT_DUMP_H
#define TARRY_PROFILER_TEXT_DUMP_H

#include <stdbool.h>

/* Writes PREFIX.N.C.T for each thread. With NULL it writes what TAU_PROFILE_FORMAT asks for, in place
 * of an earlier run's files. After the `last` nothing more is written. */
void dump_text(const char *prefix, bool last);
void dump_forked(void);

#endif
