#include "views/graph.h"

#include "format/flow.h"
#include "views/output/table.h"

#include <math.h>

enum { USUAL_NODES = 40, USUAL_GRAPHS = 20, NAMED_SUCCESSORS = 3 };

static const struct column node_columns[] = {
    {"graph", NULL, COLUMN_INTEGER, 0},
    {"node", NULL, COLUMN_INTEGER, 0},
    {"name", "node", COLUMN_TEXT, 0},
    {"type", "type", COLUMN_TEXT, 0},
    {"executions", "executions", COLUMN_COUNT, COLUMN_BLANK_ZERO},
    {"running", "running", COLUMN_COUNT, COLUMN_SPARSE | COLUMN_BLANK_ZERO},
    {"seconds", "time", COLUMN_TIME, COLUMN_BLANK_ZERO},
    {"busy_seconds", NULL, COLUMN_TIME, 0},
    {"concurrency", "concurrency", COLUMN_NUMBER, 0},
    {"peak", "peak", COLUMN_COUNT, COLUMN_BLANK_ZERO},
    {"load", "load", COLUMN_SHARE, 0},
    {"puts", "puts", COLUMN_COUNT, COLUMN_SPARSE | COLUMN_BLANK_ZERO},
    {"put_seconds", NULL, COLUMN_TIME, 0},
    {"waits", "waits", COLUMN_COUNT, COLUMN_SPARSE | COLUMN_BLANK_ZERO},
    {"unreleased_waits", NULL, COLUMN_COUNT, 0},
    {"wait_seconds", "held", COLUMN_TIME, COLUMN_SPARSE | COLUMN_BLANK_ZERO},
    {"composite", NULL, COLUMN_INTEGER, 0},
    {NULL, "inside", COLUMN_TEXT, COLUMN_SPARSE | COLUMN_OPTIONAL},
    {NULL, "feeds", COLUMN_TEXT, COLUMN_SPARSE | COLUMN_OPTIONAL},
    {NULL, "made at", COLUMN_NAME, COLUMN_SPARSE | COLUMN_OPTIONAL},
    {"function", NULL, COLUMN_TEXT, 0},
    {"file", NULL, COLUMN_TEXT, 0},
    {"line", NULL, COLUMN_INTEGER, 0},
    {"bottleneck", NULL, COLUMN_FLAG, 0},
};

struct successors {
    int first[NAMED_SUCCESSORS];
    size_t count;
};

/* JSON and CSV number everything from 1. */
static double number_of(int index)
{
    return index == GRAPH_NONE ? NAN : (double)index + 1;
}

static struct successors *find_successors(const struct graph *graph)
{
    struct successors *all = g_new0(struct successors, graph->node_count);
    for (size_t e = 0; e < graph->edge_count; e++) {
        const struct graph_edge *edge = &graph->edges[e];
        struct successors *successors = &all[edge->from];
        if (edge->made > edge->removed && successors->count++ < NAMED_SUCCESSORS)
            successors->first[successors->count - 1] = edge->to;
    }
    return all;
}

static char *name_successors(const struct graph *graph, const struct successors *successors)
{
    GString *text = g_string_new("");
    for (size_t i = 0; i < MIN(successors->count, NAMED_SUCCESSORS); i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "", graph->nodes[successors->first[i]].name);
    if (successors->count > NAMED_SUCCESSORS)
        g_string_append_printf(text, " and %zu more", successors->count - NAMED_SUCCESSORS);
    return g_string_free(text, false);
}

static void add_node(struct table *table, const struct graph *graph, int graph_index,
                     const struct graph_node *node, const struct successors *successors)
{
    int index = (int)(node - graph->nodes);
    table_count(table, graph_index + 1);
    table_count(table, index + 1);
    table_style(table, index == graph->bottleneck ? STYLE_WARNING : STYLE_PLAIN);
    table_text(table, node->name);
    table_text(table, node->type);
    table_count(table, node->executions);
    table_count(table, node->running);
    table_number(table, node->time);
    table_number(table, node->busy);
    table_number(table, node->concurrency);
    table_number(table, node->peak);
    table_number(table, node->load);
    table_count(table, node->puts);
    table_number(table, node->put_time);
    table_count(table, node->waits.reserved);
    table_count(table, node->waits.unreleased);
    table_number(table, node->waits.time);
    table_number(table, number_of(node->composite));
    table_text(table, node->composite == GRAPH_NONE ? NULL : graph->nodes[node->composite].name);
    g_autofree char *feeds = table_takes_cell(table) ? name_successors(graph, &successors[index]) : NULL;
    table_text(table, feeds);
    g_autofree char *place = node->line && table_takes_cell(table)
                                 ? g_strdup_printf("%s:%d", text_file_name(node->file), node->line)
                                 : NULL;
    table_text(table, place ? place : node->function);
    table_text(table, *node->function ? node->function : NULL);
    table_text(table, *node->file ? node->file : NULL);
    table_number(table, node->line ? (double)node->line : NAN);
    table_number(table, index == graph->bottleneck);
}

static void add_rows(struct table *table, const struct graphs *graphs, size_t index,
                     const struct sortable *rows, size_t count)
{
    g_autofree struct successors *successors = find_successors(&graphs->graphs[index]);
    for (size_t i = 0; i < count; i++)
        add_node(table, &graphs->graphs[index], (int)index, rows[i].item, successors);
}

void view_nodes(struct output *out, const struct graphs *graphs, size_t index, const struct sortable *rows,
                size_t count)
{
    struct table *table = table_open(out, "nodes", node_columns, G_N_ELEMENTS(node_columns));
    add_rows(table, graphs, index, rows, count);
    table_close(table);
}

/* Returns how many were left out. */
static size_t add_nodes(struct output *out, struct table *table, const struct graphs *graphs, size_t index,
                        const struct filter *filter, const struct order *order)
{
    const struct graph *graph = &graphs->graphs[index];
    g_autofree struct sortable *rows = g_new(struct sortable, graph->node_count);
    size_t count = 0;
    for (size_t i = 0; i < graph->node_count; i++) {
        const struct graph_node *node = &graph->nodes[i];
        if (filter_takes_timer(filter, node->name, FLOW_GROUP))
            rows[count++] = (struct sortable){
                node, node->name, {[SORT_TIME] = node->time, [SORT_CALLS] = (double)node->executions}};
    }
    order_sort(order, rows, count);
    size_t shown = order_limit(order, count, output_usual_rows(out, USUAL_NODES));
    add_rows(table, graphs, index, rows, shown);
    return count - shown;
}

static void write_ports(struct output *out, const struct graphs *graphs)
{
    static const struct column columns[] = {
        {"graph", NULL, COLUMN_INTEGER, 0},  {"port", NULL, COLUMN_INTEGER, 0},
        {"node", NULL, COLUMN_INTEGER, 0},   {"name", NULL, COLUMN_TEXT, 0},
        {"direction", NULL, COLUMN_TEXT, 0}, {"alias_of", NULL, COLUMN_INTEGER, 0}};
    struct table *table = table_open(out, "ports", columns, G_N_ELEMENTS(columns));
    for (size_t g = 0; g < graphs->count; g++) {
        for (size_t i = 0; i < graphs->graphs[g].port_count; i++) {
            const struct graph_port *port = &graphs->graphs[g].ports[i];
            table_count(table, g + 1);
            table_count(table, i + 1);
            table_count(table, port->node + 1);
            table_text(table, port->name);
            table_text(table, port->is_output ? "output" : "input");
            table_number(table, number_of(port->inner));
        }
    }
    table_close(table);
}

static void write_edges(struct output *out, const struct graphs *graphs)
{
    static const struct column columns[] = {
        {"graph", NULL, COLUMN_INTEGER, 0}, {"from", NULL, COLUMN_INTEGER, 0},
        {"to", NULL, COLUMN_INTEGER, 0},    {"from_name", NULL, COLUMN_TEXT, 0},
        {"to_name", NULL, COLUMN_TEXT, 0},  {"output", NULL, COLUMN_INTEGER, 0},
        {"input", NULL, COLUMN_INTEGER, 0}, {"made", NULL, COLUMN_COUNT, 0},
        {"removed", NULL, COLUMN_COUNT, 0}};
    struct table *table = table_open(out, "edges", columns, G_N_ELEMENTS(columns));
    for (size_t g = 0; g < graphs->count; g++) {
        const struct graph *graph = &graphs->graphs[g];
        for (size_t e = 0; e < graph->edge_count; e++) {
            const struct graph_edge *edge = &graph->edges[e];
            table_count(table, g + 1);
            table_count(table, edge->from + 1);
            table_count(table, edge->to + 1);
            table_text(table, graph->nodes[edge->from].name);
            table_text(table, graph->nodes[edge->to].name);
            table_count(table, edge->output + 1);
            table_count(table, edge->input + 1);
            table_count(table, edge->made);
            table_count(table, edge->removed);
        }
    }
    table_close(table);
}

static void write_graphs(struct output *out, const struct graphs *graphs)
{
    static const struct column columns[] = {
        {"graph", NULL, COLUMN_INTEGER, 0},          {"name", NULL, COLUMN_TEXT, 0},
        {"instances", NULL, COLUMN_COUNT, 0},        {"seconds", NULL, COLUMN_TIME, 0},
        {"body_seconds", NULL, COLUMN_TIME, 0},      {"waits", NULL, COLUMN_COUNT, 0},
        {"unreleased_waits", NULL, COLUMN_COUNT, 0}, {"wait_seconds", NULL, COLUMN_TIME, 0},
        {"bottleneck_name", NULL, COLUMN_TEXT, 0},   {"bottleneck_waits", NULL, COLUMN_FLAG, 0}};
    struct table *table = table_open(out, "graphs", columns, G_N_ELEMENTS(columns));
    for (size_t i = 0; i < graphs->count; i++) {
        const struct graph *graph = &graphs->graphs[i];
        table_count(table, i + 1);
        table_text(table, graph->name);
        table_count(table, graph->instances);
        table_number(table, graph->span);
        table_number(table, graph->time);
        table_count(table, graph->waits.reserved);
        table_count(table, graph->waits.unreleased);
        table_number(table, graph->waits.time);
        table_text(table, graph->bottleneck == GRAPH_NONE ? NULL : graph->nodes[graph->bottleneck].name);
        table_number(table, graph->bottleneck_waits);
    }
    table_close(table);
}

static void describe_bottleneck(struct output *out, const struct graph *graph)
{
    if (graph->bottleneck == GRAPH_NONE) {
        output_line(out, STYLE_PLAIN, "No node's body ran.");
        return;
    }
    const struct graph_node *node = &graph->nodes[graph->bottleneck];
    g_autofree char *place =
        node->line ? g_strdup_printf(" (%s:%d)", text_file_name(node->file), node->line) : g_strdup("");
    if (graph->bottleneck_waits) {
        output_item(out, STYLE_WARNING,
                    "Bottleneck: ", "%s%s. It waits for work outside the graph %s of the time.", node->name,
                    place, text_percent(node->waits.time / graph->span).text);
        return;
    }
    output_item(out, STYLE_WARNING, "Bottleneck: ",
                "%s%s. Its body takes %s and runs %s%u at a time, which fills %s of the graph's time.",
                node->name, place, text_time(node->time / (double)MAX(node->executions, 1)).text,
                node->peak > 1 ? "up to " : "", MAX(node->peak, 1), text_percent(node->load).text);
    if (node->load < 0.5)
        output_line(out, STYLE_PLAIN,
                    "No node fills half, so the graph is more likely short of input or of threads.");
}

static void describe_waits(struct output *out, const struct graph *graph)
{
    if (graph->waits.reserved)
        output_line(out, STYLE_PLAIN, "The graph reserved %s, and held at least one for %s.",
                    text_counted(graph->waits.reserved, "wait").text, text_time(graph->waits.time).text);
    if (graph->waits.unreleased)
        output_line(out, STYLE_WARNING, "Not released: %s of the graph.",
                    text_counted(graph->waits.unreleased, "wait").text);
    for (size_t n = 0; n < graph->node_count; n++)
        if (graph->nodes[n].waits.unreleased)
            output_line(out, STYLE_WARNING, "Not released: %s of %s.",
                        text_counted(graph->nodes[n].waits.unreleased, "wait").text, graph->nodes[n].name);
}

static void describe_graph(struct output *out, const struct graphs *graphs, size_t index,
                           const struct filter *filter, const struct order *order, bool incomplete)
{
    const struct graph *graph = &graphs->graphs[index];
    size_t removed = 0;
    for (size_t i = 0; i < graph->edge_count; i++)
        removed += graph->edges[i].made == graph->edges[i].removed;
    g_autoptr(GString) facts = g_string_new(text_counted(graph->node_count, "node").text);
    g_string_append_printf(facts, ", %s", text_counted(graph->edge_count - removed, "edge").text);
    if (removed)
        g_string_append_printf(facts, " (and %s removed)", text_count(removed).text);
    if (graph->instances > 1)
        g_string_append_printf(facts, ", built %s", text_counted(graph->instances, "time").text);
    if (graph->span > 0)
        g_string_append_printf(facts, ", at work for %s", text_time(graph->span).text);
    output_heading(out, "Flow graph %s: %s%s", graph->name, facts->str, incomplete ? " (incomplete)" : "");
    describe_bottleneck(out, graph);
    describe_waits(out, graph);
    fputc('\n', out->file);

    struct table *table = table_open(out, NULL, node_columns, G_N_ELEMENTS(node_columns));
    size_t left_out = add_nodes(out, table, graphs, index, filter, order);
    table_close(table);
    if (left_out)
        output_line(out, STYLE_DIM, "%s more; --limit 0 lists all.", text_count(left_out).text);
}

static void describe_graphs(struct output *out, const struct graphs *graphs, const struct filter *filter,
                            const struct order *order, bool incomplete)
{
    if (!graphs->count)
        output_line(out, STYLE_PLAIN,
                    "This run has no flow graph%s. For oneTBB's, build the program with "
                    "-DTBB_USE_PROFILING_TOOLS=1 and use tarry run --itt.",
                    incomplete ? " in the files that could be read" : "");
    g_autofree struct sortable *rows = g_new(struct sortable, graphs->count);
    for (size_t i = 0; i < graphs->count; i++)
        rows[i] = (struct sortable){
            &graphs->graphs[i], graphs->graphs[i].name, {[SORT_TIME] = graphs->graphs[i].span}};
    order_sort(&(struct order){.key = SORT_TIME}, rows, graphs->count);
    size_t shown = order->limit ? MIN(graphs->count, USUAL_GRAPHS) : graphs->count;
    for (size_t i = 0; i < shown; i++)
        describe_graph(out, graphs, (size_t)((const struct graph *)rows[i].item - graphs->graphs), filter,
                       order, incomplete);
    if (shown < graphs->count)
        output_heading(out, "Not shown: %s. --limit 0 lists all.",
                       text_counted(graphs->count - shown, "shorter graph").text);
}

void view_graphs(struct output *out, const struct graphs *graphs, const struct filter *filter,
                 const struct order *order, bool incomplete)
{
    if (out->format == OUTPUT_TEXT) {
        describe_graphs(out, graphs, filter, order, incomplete);
        return;
    }
    json_flag(output_json(out), "complete", !incomplete);
    struct table *table = table_open(out, "nodes", node_columns, G_N_ELEMENTS(node_columns));
    for (size_t i = 0; i < graphs->count; i++)
        add_nodes(out, table, graphs, i, filter, order);
    table_close(table);
    write_ports(out, graphs);
    write_edges(out, graphs);
    write_graphs(out, graphs);
}
