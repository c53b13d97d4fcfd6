#include "analyses/flow/records.h"

static bool is_among(uint64_t number, const GPtrArray *records)
{
    return number && number < records->len;
}

static bool check_occupancy(struct flow_records *records, const struct flow_occupancy *occupancy)
{
    records->now = MAX(records->now, MAX(occupancy->first, occupancy->last));
    return occupancy->peak <= FLOW_COUNT_MASK &&
           (!occupancy->first || occupancy->first >= records->profile->header.start.ticks);
}

static bool is_sound_graph(struct flow_records *records, const struct image_flow_graph *graph)
{
    return graph->record.size == sizeof *graph && graph->name < records->profile->string_count &&
           check_occupancy(records, &graph->waits.held);
}

static bool is_sound_node(struct flow_records *records, const struct image_flow_node *node)
{
    return node->record.size == sizeof *node && is_among(node->graph, records->graphs) &&
           MAX(node->type, node->name) < records->profile->string_count &&
           check_occupancy(records, &node->bodies) && check_occupancy(records, &node->waits.held);
}

static bool is_sound_port(const struct flow_records *records, const struct image_flow_port *port)
{
    if (port->record.size != sizeof *port || !is_among(port->node, records->nodes) ||
        port->direction > FLOW_OUTPUT || port->name >= records->profile->string_count ||
        port->inner >= records->ports->len)
        return false;
    const struct image_flow_port *inner = flow_port_at(records, port->inner);
    return !inner || (inner->direction == port->direction &&
                      flow_node_at(records, inner->node)->graph == flow_node_at(records, port->node)->graph);
}

static bool is_sound_edge(const struct flow_records *records, const struct image_flow_edge *edge)
{
    return edge->record.size == sizeof *edge && is_among(edge->output, records->ports) &&
           is_among(edge->input, records->ports) && edge->removed <= edge->made &&
           flow_port_at(records, edge->output)->direction == FLOW_OUTPUT &&
           flow_port_at(records, edge->input)->direction == FLOW_INPUT;
}

static const char *add_if(bool is_sound, GPtrArray *list, const void *record, const char *fault)
{
    g_ptr_array_add(list, (void *)record);
    return is_sound ? NULL : fault;
}

static const char *add_record(struct flow_records *records, const struct image_record *record)
{
    const void *body = record;
    switch (record->kind) {
    case IMAGE_FLOW_GRAPH:
        return add_if(is_sound_graph(records, body), records->graphs, body, "has a bad flow graph");
    case IMAGE_FLOW_NODE:
        return add_if(is_sound_node(records, body), records->nodes, body, "has a bad flow-graph node");
    case IMAGE_FLOW_PORT:
        return add_if(is_sound_port(records, body), records->ports, body, "has a bad flow-graph port");
    case IMAGE_FLOW_EDGE:
        return add_if(is_sound_edge(records, body), records->edges, body, "has a bad flow-graph edge");
    default:
        return NULL;
    }
}

static const char *check_composites(const struct flow_records *records)
{
    for (uint32_t number = 1; number < records->nodes->len; number++) {
        const struct image_flow_node *node = flow_node_at(records, number);
        for (unsigned depth = 0; node->composite; depth++) {
            if (depth == FLOW_MAX_NESTING)
                return "has composite nodes that are nested over 64 deep";
            if (!is_among(node->composite, records->nodes) ||
                flow_node_at(records, node->composite)->graph != node->graph)
                return "has a bad composite node";
            node = flow_node_at(records, node->composite);
        }
    }
    return NULL;
}

/* NULL for a tally of another kind, and for one whose subject is newer than a live file's copy. */
static struct flow_calls *calls_of(const struct flow_records *records, const struct profile_tally *tally)
{
    if (tally->key.kind == TALLY_FLOW_BODY && is_among(tally->key.subject, records->nodes))
        return &records->bodies[tally->key.subject];
    if (tally->key.kind == TALLY_FLOW_PUT && is_among(tally->key.subject, records->ports))
        return &records->puts[tally->key.subject];
    return NULL;
}

static void add_tallies(struct flow_records *records, const struct process *process)
{
    records->bodies = g_new0(struct flow_calls, records->nodes->len);
    records->puts = g_new0(struct flow_calls, records->ports->len);
    for (uint32_t t = 0; t < process->thread_count; t++) {
        const struct profile_thread *thread = process->threads[t];
        for (uint32_t i = 0; i < thread->tally_count; i++)
            if (calls_of(records, &thread->tallies[i]))
                records->now = MAX(records->now, thread->tallies[i].amount);
    }
    for (uint32_t t = 0; t < process->thread_count; t++) {
        const struct profile_thread *thread = process->threads[t];
        for (size_t i = 0; i < thread->tally_count; i++) {
            const struct profile_tally *tally = &thread->tallies[i];
            struct flow_calls *calls = calls_of(records, tally);
            if (!calls)
                continue;
            calls->count += tally->count;
            calls->time += tally->time;
            if (tally->amount) {
                calls->open++;
                calls->time +=
                    (double)(records->now - tally->amount) * records->profile->microseconds_per_tick;
            }
        }
    }
}

static GPtrArray *new_list(void)
{
    GPtrArray *list = g_ptr_array_new();
    g_ptr_array_add(list, NULL);
    return list;
}

const char *flow_records_read(struct flow_records *records, const struct process *process)
{
    const struct profile *profile = process->profile;
    *records = (struct flow_records){.profile = profile,
                                     .now = profile->end.ticks,
                                     .graphs = new_list(),
                                     .nodes = new_list(),
                                     .ports = new_list(),
                                     .edges = new_list()};
    for (uint32_t i = 0; i < profile->record_count; i++) {
        const char *fault = add_record(records, profile->records[i]);
        if (fault)
            return fault;
    }
    add_tallies(records, process);
    return check_composites(records);
}

void flow_records_clear(struct flow_records *records)
{
    g_ptr_array_unref(records->graphs);
    g_ptr_array_unref(records->nodes);
    g_ptr_array_unref(records->ports);
    g_ptr_array_unref(records->edges);
    g_free(records->bodies);
    g_free(records->puts);
}

uint64_t flow_occupied_until(const struct flow_records *records, const struct flow_occupancy *occupancy)
{
    return occupancy->state & FLOW_COUNT_MASK ? records->now : MAX(occupancy->first, occupancy->last);
}

double flow_occupied_time(const struct flow_records *records, const struct flow_occupancy *occupancy)
{
    uint64_t state = occupancy->state + (occupancy->state & FLOW_COUNT_MASK ? flow_grains(records->now) : 0);
    uint64_t ticks = state >> FLOW_COUNT_BITS << FLOW_GRAIN_BITS;
    /* Threads read the clock before they update the word, so spells can seem to overlap. */
    uint64_t most = occupancy->first ? flow_occupied_until(records, occupancy) - occupancy->first : 0;
    return (double)MIN(ticks, most) * records->profile->microseconds_per_tick;
}
