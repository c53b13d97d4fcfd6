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
/* The table of these nodes of graph `index`, in this order. */
void view_nodes(struct output *out, const struct graphs *graphs, size_t index, const struct sortable *rows,
                size_t count);

#endif
