/* A run as one web page. The files here each turn one part of the run into JSON of a bounded size;
 * the script of the same name in page/ draws it. */
#ifndef TARRY_VIEWS_HTML_HTML_H
#define TARRY_VIEWS_HTML_HTML_H

#include "reader/model/model.h"
#include "views/order.h"

#include <stdio.h>

/* The part of a trace that the timeline shows, in nanoseconds. */
struct time_window {
    int64_t from, to;
};

/* `filter` is the one that the model was built with; `order` is for the table of timers. */
bool html_write(FILE *file, const struct model *model, const struct filter *filter, const struct order *order,
                struct time_window window, GError **error);

#endif
