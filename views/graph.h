/* `tarry graph`. */
#ifndef TARRY_VIEWS_GRAPH_H
#define TARRY_VIEWS_GRAPH_H

#include "analyses/flow/graph.h"
#include "views/order.h"
#include "views/output/output.h"

/* `incomplete`: some of the run's files were left out. */
void view_graphs(struct output *out, const struct graphs *graphs, const struct filter *filter,
                 const struct order *order, bool incomplete);
/* One drawing in Graphviz's language, with a box around each graph and each composite node. */
void view_graphs_dot(FILE *file, const struct graphs *graphs, bool incomplete);

#endif
