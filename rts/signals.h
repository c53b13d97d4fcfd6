/* Catches the signals that would end the program, where it has left them at their default. */
#ifndef TARRY_RTS_SIGNALS_H
#define TARRY_RTS_SIGNALS_H

#include "rts/rts.h"

/* `react` runs in the handler. If it returns true, the signal then ends the program as it would have. */
void rts_catch_signals(bool (*react)(int signal_number));

/* sigaction as the program should see it: Tarry's handlers pass for the default action, and come
 * back when the program asks for that. */
int rts_program_sigaction(int signal_number, const struct sigaction *action, struct sigaction *old);
/* libc's own, past the wrapper that calls the above. */
extern int (*rts_real_sigaction)(int, const struct sigaction *, struct sigaction *);
/* Set if the program's calls do go through that. */
extern bool rts_handlers_are_hidden;

/* Gives the calling thread a stack on which to report a stack overflow, unless it has one. */
void rts_signal_stack_add(void);
void rts_signal_stack_remove(void);

#endif
