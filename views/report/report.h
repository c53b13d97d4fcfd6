/* Prints the report. */
#ifndef TARRY_VIEWS_REPORT_REPORT_H
#define TARRY_VIEWS_REPORT_REPORT_H

#include "analyses/report.h"
#include "views/order.h"
#include "views/output/output.h"

struct report_options {
    const struct filter *filter;
    struct order order;
    bool per_rank; /* text has a row for each rank too */
};

void view_report(struct output *out, const struct report *report, const struct report_options *options);
/* A few lines of text, for the end of a run. */
void view_report_briefly(struct output *out, const struct report *report);

/* The run, its endings, findings, efficiencies and trust, for JSON and CSV. */
void view_report_data(struct output *out, const struct report *report);

/* The report's tables. Text leaves out those with nothing to show. */
void view_timers(struct output *out, const struct model *model, const struct order *order);
void view_functions(struct output *out, const struct model *model, const struct report_options *options);
void view_files(struct output *out, const struct model *model, const struct order *order);
void view_events(struct output *out, const struct model *model);
void view_ranks(struct output *out, const struct report *report);

/* A row of the table of timers. */
struct sortable sortable_timer(const struct model_timer *timer);

#endif
