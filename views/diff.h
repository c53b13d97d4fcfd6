/* What `tarry diff` prints. */
#ifndef TARRY_VIEWS_DIFF_H
#define TARRY_VIEWS_DIFF_H

#include "analyses/diff/diff.h"
#include "views/order.h"
#include "views/output/output.h"

struct diff_view {
    const char *labels[DIFF_SIDES]; /* where each side's runs came from */
    const struct order *order;
    bool all;                       /* text also lists the rows that show no change */
    double limit;                   /* of --fail-above, as a share; NAN if there is none */
    const struct diff_row *failure; /* the row that is past it, or NULL */
    bool undecided;                 /* the limit cannot be passed, since the new side is incomplete */
};

void view_diff(struct output *out, const struct diff *diff, const struct diff_view *view);

#endif
