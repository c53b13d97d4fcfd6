/* The other end of rts_warn. */
#ifndef TARRY_RTS_WARNINGS_H
#define TARRY_RTS_WARNINGS_H

#include "rts/rts.h"

/* Warnings go to descriptor 2 only while it is still the file that it is now. */
void rts_note_stderr(void);
/* Warnings wait until this is called. It gives `keep`, unless that is NULL, each one so far and each later
 * one, under the lock. */
void rts_release_warnings(void (*keep)(const char *text));
/* In a forked child: they wait again. */
void rts_hold_warnings(void);
/* Called when the lock is given up, since stderr may be slow. */
void rts_print_warnings(void);
/* Says one line on stderr that is no warning, and is not kept. */
void rts_say(const char *text);

#endif
