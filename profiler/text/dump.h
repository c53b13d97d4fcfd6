/* Reading the profile, and writing it as text, from inside the program: when it asks for that, or has no
 * keeper. This takes malloc. */
#ifndef TARRY_PROFILER_TEXT_DUMP_H
#define TARRY_PROFILER_TEXT_DUMP_H

#include <stdint.h>

/* Brings into the image all there is to say by now. */
void dump_prepare(void);
/* Writes PREFIX.N.C.T for each thread or, with NULL, what the wishes (enum spool_wish) ask for. */
void dump_write(uint32_t wishes, const char *prefix);
/* From now on the program's own dumps write nothing: they would replace the final files. */
void dump_close(void);
void dump_forked(void);

#endif
