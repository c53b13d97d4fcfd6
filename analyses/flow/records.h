/* One process's flow-graph records, checked, with its threads' tallies added up. */
#ifndef TARRY_ANALYSES_FLOW_RECORDS_H
#define TARRY_ANALYSES_FLOW_RECORDS_H

#include "format/flow.h"
#include "reader/runs/walk.h"

/* Of a body, or of the puts through a port. */
struct flow_calls {
    uint64_t count, open;
    double time; /* microseconds, with the open calls' */
};

/* Records are numbered from 1, so item 0 of these arrays is unused. */
struct flow_records {
    const struct profile *profile;
    uint64_t now; /* ticks: the last heartbeat, or any later start or end */
    GPtrArray *graphs, *nodes, *ports, *edges;
    struct flow_calls *bodies, *puts; /* by node and by port */
};

/* Returns NULL, or a static phrase such as "has a bad flow-graph node". Clear the records either way. */
const char *flow_records_read(struct flow_records *records, const struct process *process);
void flow_records_clear(struct flow_records *records);

static inline const struct image_flow_node *flow_node_at(const struct flow_records *records, uint32_t number)
{
    return records->nodes->pdata[number];
}

static inline const struct image_flow_port *flow_port_at(const struct flow_records *records, uint32_t number)
{
    return records->ports->pdata[number];
}

/* Microseconds in which the count was above 0, and the ticks at which it last was. */
double flow_occupied_time(const struct flow_records *records, const struct flow_occupancy *occupancy);
uint64_t flow_occupied_until(const struct flow_records *records, const struct flow_occupancy *occupancy);

#endif
