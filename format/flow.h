/* Flow graphs in the image. Graphs, nodes and ports are each numbered from 1 in file order, and a
 * record refers only to earlier ones, except for a node's composite. */
#ifndef TARRY_FORMAT_FLOW_H
#define TARRY_FORMAT_FLOW_H

#include "format/image.h"

#define FLOW_GROUP "FLOW" /* of their timers */

enum { IMAGE_FLOW_GRAPH = IMAGE_FIRST_FLOW_KIND, IMAGE_FLOW_NODE, IMAGE_FLOW_PORT, IMAGE_FLOW_EDGE };

enum {
    FLOW_MAX_RECORDS = 1 << 20,
    FLOW_MAX_NESTING = 64, /* of composites */
    FLOW_CALLERS = 8,
};

/* Tallies on NODE_NONE. count: calls begun; ticks: those that ended; amount: the start of the
 * thread's open call, or 0. A call inside another of the same subject adds only to the count. */
enum {
    TALLY_FLOW_BODY = TALLY_FIRST_FLOW_KIND, /* subject: node */
    TALLY_FLOW_PUT,                          /* subject: output port */
};

/* How many bodies, or waits, are open, and for how long at least one has been. One word holds
 * both, so that threads update it without a lock and a kill cannot tear it. Above the count is
 * the time in grains; while the count is not 0, the start of the present spell is taken off. */
struct flow_occupancy {
    uint64_t state;
    uint64_t peak;        /* the highest count */
    uint64_t first, last; /* ticks of the first start and the latest end, or 0 */
};

enum {
    FLOW_COUNT_BITS = 20,
    FLOW_COUNT_MASK = (1 << FLOW_COUNT_BITS) - 1,
    FLOW_GRAIN_BITS = 6, /* a grain is 64 ticks, which gives room for days */
};

/* A moment, in the time field's place. */
static inline uint64_t flow_grains(uint64_t ticks)
{
    return ticks >> FLOW_GRAIN_BITS << FLOW_COUNT_BITS;
}

struct flow_waits {
    uint64_t reserved; /* ever */
    struct flow_occupancy held;
};

struct image_flow_graph {
    struct image_record record;
    image_string_id name;
    uint32_t unused;
    struct flow_waits waits;
};

struct image_flow_node {
    struct image_record record;
    uint32_t graph, composite; /* the composite is a node, or 0 */
    image_string_id type, name;
    uint64_t callers[FLOW_CALLERS]; /* return addresses at its making, innermost first; then 0 */
    struct flow_occupancy bodies;
    struct flow_waits waits;
};

enum flow_direction { FLOW_INPUT, FLOW_OUTPUT };

struct image_flow_port {
    struct image_record record;
    uint32_t node, direction;
    image_string_id name;
    uint32_t inner; /* the port that this one stands for, or 0 */
};

/* One for each pair of ports that was ever connected. */
struct image_flow_edge {
    struct image_record record;
    uint32_t output, input;
    uint32_t made, removed;
};

#endif
