/* Writing the profile out as text. */
#ifndef TARRY_PROFILER_DUMP_H
#define TARRY_PROFILER_DUMP_H

/* Writes PREFIX.N.C.T for each thread. */
void dump_text(const char *prefix);
/* Writes what TAU_PROFILE_FORMAT asks for, in place of an earlier run's. */
void dump_final_text(void);

#endif
