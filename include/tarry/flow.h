/* Flow graphs, for the authors of data-flow runtimes: `tarry graph` shows them. Part of tarry.h.
 *
 * Graphs, nodes and ports live as long as the process. A process records up to 1,048,576 of them
 * and of edges; after that the functions that make them warn once and return NULL. Every function
 * takes NULL in place of a graph, a node or a port, and then does nothing. */
#ifndef TARRY_FLOW_H
#define TARRY_FLOW_H

#include "../tarry.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tarry_flow_graph tarry_flow_graph;
typedef struct tarry_flow_node tarry_flow_node;
typedef struct tarry_flow_port tarry_flow_port;

/* Here a NULL name means none: such a node goes by its type and number. */
TARRY_API tarry_flow_graph *tarry_flow_graph_create(const char *name);
TARRY_API void tarry_flow_graph_rename(tarry_flow_graph *graph, const char *name);
/* `code` is a return address in the code that made the node; NULL stands for this call. */
TARRY_API tarry_flow_node *tarry_flow_node_create(tarry_flow_graph *graph, const char *type, const char *name,
                                                  const void *code);
TARRY_API void tarry_flow_node_rename(tarry_flow_node *node, const char *name);

/* A port with no name goes by its number among the node's inputs or outputs, from 0. */
TARRY_API tarry_flow_port *tarry_flow_input(tarry_flow_node *node, const char *name);
TARRY_API tarry_flow_port *tarry_flow_output(tarry_flow_node *node, const char *name);
TARRY_API void tarry_flow_connect(tarry_flow_port *output, tarry_flow_port *input);
/* The edge stays in the profile, marked as removed. */
TARRY_API void tarry_flow_disconnect(tarry_flow_port *output, tarry_flow_port *input);

/* Makes `member` a part of `composite`, which may itself be a part of another. */
TARRY_API void tarry_flow_compose(tarry_flow_node *composite, tarry_flow_node *member);
/* A port of `composite` that stands for a port of a node inside it. That node becomes a member,
 * unless it already is a part of some composite. */
TARRY_API tarry_flow_port *tarry_flow_alias(tarry_flow_node *composite, tarry_flow_port *inner,
                                            const char *name);

/* One execution of the node's body, which is also a region of the calling thread. */
TARRY_API void tarry_flow_body_begin(tarry_flow_node *node);
TARRY_API void tarry_flow_body_end(tarry_flow_node *node);
/* A message that enters the graph from outside, through this output. Also a region. */
TARRY_API void tarry_flow_put_begin(tarry_flow_port *output);
TARRY_API void tarry_flow_put_end(tarry_flow_port *output);

/* The graph, or a node of it, waits for work outside. Any thread may release a wait. */
TARRY_API void tarry_flow_graph_reserve(tarry_flow_graph *graph);
TARRY_API void tarry_flow_graph_release(tarry_flow_graph *graph);
TARRY_API void tarry_flow_node_reserve(tarry_flow_node *node);
TARRY_API void tarry_flow_node_release(tarry_flow_node *node);

#ifdef __cplusplus
}
#endif

#endif
