/* The flow graphs of a run. Graphs with the same name, nodes and ports are added up, whether one
 * process built them in turn or many did. Times are microseconds. */
#ifndef TARRY_ANALYSES_FLOW_GRAPH_H
#define TARRY_ANALYSES_FLOW_GRAPH_H

#include "reader/runs/walk.h"

enum { GRAPH_NONE = -1 };

struct graph_waits {
    uint64_t reserved, unreleased;
    double time; /* in which at least one was held */
};

struct graph_node {
    const char *name; /* one that had none is "TYPE N", for the Nth node of its graph */
    const char *type;
    const char *function, *file; /* that made it; "" if unknown */
    int line;
    int composite;     /* index of the node that holds it, or GRAPH_NONE */
    bool is_composite; /* its executions, time, puts and running bodies include its members' */
    uint32_t inputs, outputs;
    uint64_t executions, running; /* running: when the run ended */
    double time;                  /* summed over its executions */
    double busy;                  /* in which at least one of its own ran */
    double concurrency;           /* mean executions at once while it was busy; NAN if it never was */
    uint32_t peak;                /* the most at once */
    double load; /* time / peak, as a share of the graph's span; NAN if it has no body that ran */
    uint64_t puts;
    double put_time;
    struct graph_waits waits;
};

struct graph_port {
    const char *name; /* its number among the node's inputs or outputs, if it had none */
    int node;
    bool is_output;
    int inner; /* index of the port that it stands for, or GRAPH_NONE */
};

struct graph_edge {
    int from, to;           /* nodes; aliases are followed to the members that they stand for */
    int output, input;      /* ports, as they were connected */
    uint64_t made, removed; /* it is gone if these are equal */
};

struct graph {
    const char *name; /* "unnamed N" if it had none */
    uint64_t instances;
    double span; /* from the first start to the last end, summed over the instances */
    double time; /* in all bodies */
    struct graph_waits waits;
    /* The node with the highest load, or GRAPH_NONE if nothing ran. If no load reaches a half, and
     * a node held waits for longer than that, it is that node, and `bottleneck_waits` is set. */
    int bottleneck;
    bool bottleneck_waits;
    struct graph_node *nodes; /* in the order in which they were made */
    struct graph_port *ports;
    struct graph_edge *edges;
    size_t node_count, port_count, edge_count;
};

struct graphs {
    struct graph *graphs; /* in the order in which they were made */
    size_t count;         /* 0 if the run has none */
    GStringChunk *strings;
    bool any_sound; /* some process had no bad record */
};

/* A process with an unsound record is left out and added to run->problems. */
struct graphs *graphs_analyse(struct run *run, const struct filter *filter, GError **error);
void graphs_free(struct graphs *graphs);

#endif
