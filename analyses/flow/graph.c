#include "analyses/flow/graph.h"

#include "analyses/flow/records.h"
#include "reader/addresses.h"
#include "reader/support/copy.h"

#include <math.h>

/* All graphs of one shape. */
struct merged {
    struct graph graph;
    GArray *edges;
    GHashTable *edge_numbers; /* pair of ports -> index + 1 */
};

struct gathering {
    struct run *run;
    GStringChunk *strings;
    GHashTable *by_shape; /* GBytes -> struct merged */
    GPtrArray *merged;
    bool any_sound;
};

/* One graph of the process at hand. */
struct instance {
    GByteArray *shape;
    struct merged *merged;
    bool is_first; /* of its shape */
    size_t node_count, port_count;
    uint64_t first, last; /* ticks */
};

struct reading {
    struct gathering *all;
    struct flow_records records;
    struct instance *instances;   /* by graph */
    int *node_index, *port_index; /* by number: the index in its graph; GRAPH_NONE at 0 */
};

static const char *text_at(const struct reading *reading, image_string_id id)
{
    return profile_text(reading->records.profile, id);
}

static const char *keep(const struct reading *reading, const char *text)
{
    return g_string_chunk_insert_const(reading->all->strings, text);
}

static struct instance *instance_of(const struct reading *reading, uint32_t node)
{
    return &reading->instances[flow_node_at(&reading->records, node)->graph];
}

static void shape_text(struct instance *instance, const char *text)
{
    g_byte_array_append(instance->shape, (const void *)text, strlen(text) + 1);
}

static void shape_number(struct instance *instance, int64_t number)
{
    g_byte_array_append(instance->shape, (const void *)&number, sizeof number);
}

static void describe_shapes(struct reading *reading)
{
    const struct flow_records *records = &reading->records;
    reading->node_index[0] = reading->port_index[0] = GRAPH_NONE;
    for (uint32_t number = 1; number < records->graphs->len; number++) {
        const struct image_flow_graph *graph = records->graphs->pdata[number];
        reading->instances[number].shape = g_byte_array_new();
        shape_text(&reading->instances[number], text_at(reading, graph->name));
    }
    for (uint32_t number = 1; number < records->nodes->len; number++)
        reading->node_index[number] = (int)instance_of(reading, number)->node_count++;
    for (uint32_t number = 1; number < records->graphs->len; number++)
        shape_number(&reading->instances[number], (int64_t)reading->instances[number].node_count);
    for (uint32_t number = 1; number < records->nodes->len; number++) {
        const struct image_flow_node *node = flow_node_at(records, number);
        struct instance *instance = instance_of(reading, number);
        shape_text(instance, text_at(reading, node->type));
        shape_text(instance, text_at(reading, node->name));
        shape_number(instance, reading->node_index[node->composite]);
    }
    for (uint32_t number = 1; number < records->ports->len; number++) {
        const struct image_flow_port *port = flow_port_at(records, number);
        struct instance *instance = instance_of(reading, port->node);
        reading->port_index[number] = (int)instance->port_count++;
        shape_text(instance, text_at(reading, port->name));
        shape_number(instance, 2 * reading->node_index[port->node] + port->direction);
        shape_number(instance, reading->port_index[port->inner]);
    }
}

static void find_merged(struct reading *reading, struct instance *instance, image_string_id name)
{
    struct gathering *all = reading->all;
    g_autoptr(GBytes) shape = g_byte_array_free_to_bytes(instance->shape);
    instance->merged = g_hash_table_lookup(all->by_shape, shape);
    instance->is_first = !instance->merged;
    if (instance->merged)
        return;
    struct merged *merged = instance->merged = g_new0(struct merged, 1);
    g_hash_table_insert(all->by_shape, g_bytes_ref(shape), merged);
    g_ptr_array_add(all->merged, merged);
    g_autofree char *numbered = g_strdup_printf("unnamed %u", all->merged->len);
    merged->graph = (struct graph){.name = keep(reading, name ? text_at(reading, name) : numbered),
                                   .nodes = g_new0(struct graph_node, instance->node_count),
                                   .ports = g_new0(struct graph_port, instance->port_count),
                                   .node_count = instance->node_count,
                                   .port_count = instance->port_count};
    merged->edges = g_array_new(false, false, sizeof(struct graph_edge));
    merged->edge_numbers = g_hash_table_new(NULL, NULL);
}

/* The innermost caller outside oneTBB, whose constructors are compiled into the program. */
static struct symbol find_maker(const struct profile *profile, const struct image_flow_node *node)
{
    for (size_t i = 0; i < FLOW_CALLERS && node->callers[i]; i++) {
        struct symbol caller = names_at(profile_module_at(profile, node->callers[i]), node->callers[i] - 1);
        if (g_str_has_prefix(caller.function, "tbb::") || g_str_has_prefix(caller.function, "void tbb::"))
            continue;
        return strstr(caller.file, "/tbb/") ? (struct symbol){.function = caller.function, .file = ""}
                                            : caller;
    }
    return (struct symbol){.function = "", .file = ""};
}

static void describe_node(const struct reading *reading, struct graph *graph, uint32_t number)
{
    const struct image_flow_node *record = flow_node_at(&reading->records, number);
    struct graph_node *node = &graph->nodes[reading->node_index[number]];
    struct symbol maker = find_maker(reading->records.profile, record);
    node->type = keep(reading, text_at(reading, record->type));
    g_autofree char *numbered =
        record->name ? NULL : g_strdup_printf("%s %d", node->type, reading->node_index[number] + 1);
    node->name = keep(reading, numbered ? numbered : text_at(reading, record->name));
    node->function = maker.function;
    node->file = maker.file;
    node->line = maker.line;
    node->composite = reading->node_index[record->composite];
    if (node->composite != GRAPH_NONE)
        graph->nodes[node->composite].is_composite = true;
}

static void widen_span(const struct reading *reading, struct instance *instance,
                       const struct flow_occupancy *occupancy)
{
    if (!occupancy->first)
        return;
    instance->first = instance->first ? MIN(instance->first, occupancy->first) : occupancy->first;
    instance->last = MAX(instance->last, flow_occupied_until(&reading->records, occupancy));
}

static void add_waits(const struct reading *reading, struct instance *instance, struct graph_waits *waits,
                      const struct flow_waits *record)
{
    waits->reserved += record->reserved;
    waits->unreleased += record->held.state & FLOW_COUNT_MASK;
    waits->time += flow_occupied_time(&reading->records, &record->held);
    widen_span(reading, instance, &record->held);
}

static void add_node(const struct reading *reading, uint32_t number)
{
    const struct image_flow_node *record = flow_node_at(&reading->records, number);
    struct instance *instance = instance_of(reading, number);
    struct graph *graph = &instance->merged->graph;
    struct graph_node *node = &graph->nodes[reading->node_index[number]];
    if (instance->is_first)
        describe_node(reading, graph, number);

    const struct flow_calls *bodies = &reading->records.bodies[number];
    node->executions += bodies->count;
    node->running += bodies->open;
    node->time += bodies->time;
    node->peak = MAX(node->peak, (uint32_t)record->bodies.peak);
    /* Executions that never overlapped were busy for just their time, which is finer than grains. */
    node->busy += record->bodies.peak > 1
                      ? MIN(flow_occupied_time(&reading->records, &record->bodies), bodies->time)
                      : bodies->time;
    node->load += bodies->time / (double)MAX(record->bodies.peak, 1);
    widen_span(reading, instance, &record->bodies);
    add_waits(reading, instance, &node->waits, &record->waits);
}

static void add_port(const struct reading *reading, uint32_t number)
{
    const struct image_flow_port *record = flow_port_at(&reading->records, number);
    struct instance *instance = instance_of(reading, record->node);
    struct graph *graph = &instance->merged->graph;
    struct graph_node *node = &graph->nodes[reading->node_index[record->node]];
    node->puts += reading->records.puts[number].count;
    node->put_time += reading->records.puts[number].time;
    if (!instance->is_first)
        return;
    char numbered[16];
    g_snprintf(numbered, sizeof numbered, "%u",
               record->direction == FLOW_OUTPUT ? node->outputs++ : node->inputs++);
    graph->ports[reading->port_index[number]] =
        (struct graph_port){.name = keep(reading, record->name ? text_at(reading, record->name) : numbered),
                            .node = reading->node_index[record->node],
                            .is_output = record->direction == FLOW_OUTPUT,
                            .inner = reading->port_index[record->inner]};
}

static void add_edge(const struct reading *reading, const struct image_flow_edge *record)
{
    struct instance *instance = instance_of(reading, flow_port_at(&reading->records, record->output)->node);
    if (instance != instance_of(reading, flow_port_at(&reading->records, record->input)->node))
        return;
    struct merged *merged = instance->merged;
    int output = reading->port_index[record->output], input = reading->port_index[record->input];
    void *key = GSIZE_TO_POINTER((size_t)output * merged->graph.port_count + (size_t)input);
    size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(merged->edge_numbers, key));
    if (!number) {
        struct graph_edge edge = {.output = output, .input = input};
        number = g_array_append_val(merged->edges, edge)->len;
        g_hash_table_insert(merged->edge_numbers, key, GSIZE_TO_POINTER(number));
    }
    g_array_index(merged->edges, struct graph_edge, number - 1).made += record->made;
    g_array_index(merged->edges, struct graph_edge, number - 1).removed += record->removed;
}

static void add_graphs(struct reading *reading)
{
    const struct flow_records *records = &reading->records;
    describe_shapes(reading);
    for (uint32_t number = 1; number < records->graphs->len; number++) {
        const struct image_flow_graph *record = records->graphs->pdata[number];
        struct instance *instance = &reading->instances[number];
        find_merged(reading, instance, record->name);
        add_waits(reading, instance, &instance->merged->graph.waits, &record->waits);
    }
    for (uint32_t number = 1; number < records->nodes->len; number++)
        add_node(reading, number);
    for (uint32_t number = 1; number < records->ports->len; number++)
        add_port(reading, number);
    for (uint32_t number = 1; number < records->edges->len; number++)
        add_edge(reading, records->edges->pdata[number]);
    for (uint32_t number = 1; number < records->graphs->len; number++) {
        const struct instance *instance = &reading->instances[number];
        instance->merged->graph.instances++;
        instance->merged->graph.span +=
            (double)(instance->last - instance->first) * records->profile->microseconds_per_tick;
    }
}

static void gather_process(void *state, const struct process *process)
{
    struct reading reading = {.all = state};
    const char *fault = flow_records_read(&reading.records, process);
    if (fault) {
        problems_add(reading.all->run->problems, PROBLEM_BAD_FILE, "%s %s", process->path, fault);
    } else {
        g_autofree struct instance *instances = g_new0(struct instance, reading.records.graphs->len);
        g_autofree int *node_index = g_new(int, reading.records.nodes->len);
        g_autofree int *port_index = g_new(int, reading.records.ports->len);
        reading.instances = instances;
        reading.node_index = node_index;
        reading.port_index = port_index;
        add_graphs(&reading);
        reading.all->any_sound = true;
    }
    flow_records_clear(&reading.records);
}

static void follow_aliases(struct graph *graph)
{
    int *member = g_new(int, graph->port_count);
    for (size_t i = 0; i < graph->port_count; i++)
        member[i] =
            graph->ports[i].inner == GRAPH_NONE ? graph->ports[i].node : member[graph->ports[i].inner];
    for (size_t e = 0; e < graph->edge_count; e++) {
        struct graph_edge *edge = &graph->edges[e];
        edge->from = member[edge->output];
        edge->to = member[edge->input];
    }
    g_free(member);
}

static void find_bottleneck(struct graph *graph)
{
    double most_load = 0, most_waiting = 0;
    int waiting = graph->bottleneck = GRAPH_NONE;
    for (size_t i = 0; i < graph->node_count; i++) {
        struct graph_node *node = &graph->nodes[i];
        if (node->load > most_load) {
            most_load = node->load;
            graph->bottleneck = (int)i;
        }
        if (node->waits.time > most_waiting) {
            most_waiting = node->waits.time;
            waiting = (int)i;
        }
    }
    graph->bottleneck_waits = most_load < graph->span / 2 && most_waiting > graph->span / 2;
    if (graph->bottleneck_waits)
        graph->bottleneck = waiting;
}

static void add_members_to_composites(struct graph *graph)
{
    g_autofree struct graph_node *own = copy_bytes(graph->nodes, graph->node_count * sizeof *own);
    for (size_t m = 0; m < graph->node_count; m++) {
        const struct graph_node *member = &own[m];
        for (int index = member->composite; index != GRAPH_NONE; index = own[index].composite) {
            struct graph_node *composite = &graph->nodes[index];
            composite->executions += member->executions;
            composite->running += member->running;
            composite->time += member->time;
            composite->puts += member->puts;
            composite->put_time += member->put_time;
        }
    }
}

/* Frees what was merged. Until here a node's load is a time. */
static struct graph finish_graph(struct merged *merged)
{
    struct graph graph = merged->graph;
    graph.edge_count = merged->edges->len;
    graph.edges = (void *)g_array_free(merged->edges, false);
    g_hash_table_unref(merged->edge_numbers);
    g_free(merged);

    follow_aliases(&graph);
    find_bottleneck(&graph);
    for (size_t n = 0; n < graph.node_count; n++) {
        struct graph_node *node = &graph.nodes[n];
        graph.time += node->time;
        node->concurrency = node->busy > 0 ? MIN(node->time / node->busy, MAX(node->peak, 1)) : NAN;
        node->load = node->executions && graph.span > 0 ? MIN(node->load / graph.span, 1) : NAN;
    }
    add_members_to_composites(&graph);
    return graph;
}

struct graphs *graphs_analyse(struct run *run, const struct filter *filter, GError **error)
{
    g_autoptr(GHashTable) by_shape =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    g_autoptr(GPtrArray) merged = g_ptr_array_new();
    struct gathering all = {run, g_string_chunk_new(1024), by_shape, merged, false};
    bool walked =
        run_walk(run, filter, &(struct visitor){.visit = gather_process, .in_order = true}, &all, error);

    struct graphs *graphs = g_new(struct graphs, 1);
    *graphs = (struct graphs){g_new(struct graph, merged->len), merged->len, all.strings, all.any_sound};
    for (size_t i = 0; i < merged->len; i++)
        graphs->graphs[i] = finish_graph(merged->pdata[i]);
    if (!walked)
        g_clear_pointer(&graphs, graphs_free);
    return graphs;
}

void graphs_free(struct graphs *graphs)
{
    if (!graphs)
        return;
    for (size_t i = 0; i < graphs->count; i++) {
        g_free(graphs->graphs[i].nodes);
        g_free(graphs->graphs[i].ports);
        g_free(graphs->graphs[i].edges);
    }
    g_free(graphs->graphs);
    g_string_chunk_free(graphs->strings);
    g_free(graphs);
}
