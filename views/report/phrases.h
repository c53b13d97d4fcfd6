/* What the whole report and its brief form both say. */
#ifndef TARRY_VIEWS_REPORT_PHRASES_H
#define TARRY_VIEWS_REPORT_PHRASES_H

#include "analyses/report.h"
#include "views/output/output.h"

/* "4 ranks, 8 threads, 1 host, 3.20 s" */
GString *describe_size(const struct report *report);
/* A line for each of the first `most` groups. */
void print_endings(struct output *out, const struct report *report, const char *label, guint most);

#endif
