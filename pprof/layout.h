/* The tables of TAU's pprof, on stdout. */
#ifndef TARRY_PPROF_LAYOUT_H
#define TARRY_PPROF_LAYOUT_H

#include "pprof/totals.h"

struct tau_line {
    const struct tau_timer *timer;
    struct tau_figures figures;
};

/* With no control character but the tab. */
void tau_print_text(const char *text);

void tau_print_dump_heading(const struct tau_totals *totals);
/* Sorts the lines, stably, and prints them. `id` heads the lines of a dump. */
void tau_print_table(const struct tau_totals *totals, GArray *lines, double base, const char *id);
/* The events of the latest sheet. */
void tau_print_events(const struct tau_totals *totals, uint32_t node, uint32_t context, uint32_t thread);

#endif
