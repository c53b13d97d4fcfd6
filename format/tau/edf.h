/* TAU's event definition file, which names the ids in its traces. */
#ifndef TARRY_FORMAT_TAU_EDF_H
#define TARRY_FORMAT_TAU_EDF_H

#include <stdint.h>
#include <stdio.h>

enum tau_trace_event {
    TAU_EVENT_INIT = 60000,
    TAU_EVENT_FLUSH = 60001,
    TAU_EVENT_CLOSE = 60003,
    TAU_EVENT_WALL_CLOCK = 60005,
    TAU_EVENT_SEND = 60007,
    TAU_EVENT_RECEIVE = 60008,
};

/* The id of the file's definition with this index, from 1. It steps over TAU's own. */
static inline int32_t tau_edf_id(uint32_t index)
{
    return (int32_t)(index < TAU_EVENT_INIT ? index : index + TAU_EVENT_RECEIVE + 1 - TAU_EVENT_INIT);
}

/* A file is its head, `count` definitions, and its tail. */
void tau_edf_head(FILE *file, size_t count);
void tau_edf_timer(FILE *file, uint32_t index, const char *group, const char *name);
void tau_edf_value(FILE *file, uint32_t index, const char *name, int only_grows);
void tau_edf_tail(FILE *file);

#endif
