/* The other end of rts_warn. */
#ifndef TARRY_RTS_WARNINGS_H
#define TARRY_RTS_WARNINGS_H

#include "rts/rts.h"

/* Warnings go to descriptor 2 only while it is still the file that it is now. */
void rts_note_stderr(void);
/* Gives `keep` each warning so far and each later one, under the lock, and starts printing them.
 * With NULL, as in a forked child, they wait again. */
void rts_keep_warnings(void (*keep)(const char *text));
/* Prints those that arose on a thread that has no stderr. */
void rts_print_warnings(void);
/* Says one line on stderr that is no warning, and is not kept. */
void rts_say(const char *text);

#endif
