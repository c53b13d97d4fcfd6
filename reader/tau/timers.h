/* What the names and groups in TAU's files tell about a timer. */
#ifndef TARRY_READER_TAU_TIMERS_H
#define TARRY_READER_TAU_TIMERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* TIMER_ bits. */
uint32_t tau_timer_flags(const char *name, const char *group);
/* Whether the row is a call path, or a timer under its phase. */
bool tau_row_is_path(const char *name, const char *group);
/* Whether it is of samples, or of what holds them together, and so of no timer. */
bool tau_row_is_sampled(const char *group);
/* Whether the row shows again what another has counted: a path, a parameter, samples. */
bool tau_row_repeats(const char *name, const char *group);

/* TAU pads names with blanks in some places and not in others. */
static inline size_t tau_name_length(const char *name, size_t length)
{
    while (length && name[length - 1] == ' ')
        length--;
    return length;
}

#endif
