/* Catches the signals that would end the program, and sees those on which its own handler may end it
 * in a way that cannot be caught. */
#ifndef TARRY_RTS_SIGNALS_H
#define TARRY_RTS_SIGNALS_H

#include "rts/rts.h"

/* Both run in a handler. */
struct signal_reactions {
    /* If it returns true, the signal then ends the program as it would have. */
    bool (*fatal)(int signal_number);
    /* A crash goes to the program's own handler next, which may or may not survive it. */
    void (*threatening)(void);
};

void rts_catch_signals(const struct signal_reactions *reactions);

/* sigaction as the program should see it: Tarry's handlers pass for the action that they stand in for. */
int rts_program_sigaction(int signal_number, const struct sigaction *action, struct sigaction *old);
/* libc's own, past the wrapper that calls the above. */
extern int (*rts_real_sigaction)(int, const struct sigaction *, struct sigaction *);
/* Set if the program's calls do go through that. */
extern bool rts_handlers_are_hidden;

/* Gives the calling thread a stack on which to report a stack overflow, unless it has one. */
void rts_signal_stack_add(void);
void rts_signal_stack_remove(void);
/* sigaltstack as the program should see it, without that stack. */
int rts_program_sigaltstack(const stack_t *stack, stack_t *old);

#endif
