/* What `tarry top` shows. */
#ifndef TARRY_VIEWS_TOP_H
#define TARRY_VIEWS_TOP_H

#include "analyses/live/live.h"
#include "views/order.h"
#include "views/output/output.h"

struct top_view {
    const struct order *order; /* of the timers */
    bool threads;              /* a row for each thread, not only for each rank */
    int height;                /* lines to fit into; 0 for no limit */
    int first_row;             /* of the ranks; view_top keeps it in range */
    int page;                  /* set by view_top: how many of them it showed */
};

/* With a height, `out` writes to a memory stream, whose lines so far are at *written. */
void view_top(struct output *out, const struct live *live, struct top_view *view, char *const *written);

#endif
