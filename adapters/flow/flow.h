/* The objects behind tarry/flow.h. */
#ifndef TARRY_ADAPTERS_FLOW_FLOW_H
#define TARRY_ADAPTERS_FLOW_FLOW_H

#include "adapters/regions/region.h"
#include "format/flow.h"

/* Every object begins with this, and then has its own copy of its record, from which a forked
 * child fills its new image. */
struct flow_object {
    struct flow_object *next; /* in order of making */
    void *record;             /* in the image; the own copy until it is there */
    uint32_t number;
};

struct tarry_flow_graph {
    struct flow_object object;
    struct image_flow_graph own;
    uint32_t node_count;
};

/* Sites get their timers on first use, since names may come late. */
struct tarry_flow_node {
    struct flow_object object;
    struct image_flow_node own;
    struct tarry_site body;
    tarry_flow_graph *graph;
    tarry_flow_node *composite;
    uint32_t place;  /* in its graph, from 1 */
    uint32_t height; /* levels of members below it */
};

struct tarry_flow_port {
    struct flow_object object;
    struct image_flow_port own;
    tarry_flow_node *node;
    struct tarry_site *put; /* NULL until first used */
};

/* As tarry_flow_node_create, with up to FLOW_CALLERS return addresses. */
tarry_flow_node *flow_node_create(tarry_flow_graph *graph, const char *type, const char *name,
                                  const void *const *callers, size_t caller_count)
    TARRY_PRIVATE(flow_node_create);
void flow_node_retype(tarry_flow_node *node, const char *type) TARRY_PRIVATE(flow_node_retype);
/* The object's record in this process's image. */
void *flow_record(struct flow_object *object);

#endif
