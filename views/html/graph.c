/* Flow graphs. */
#include "views/graph.h"
#include "views/html/table.h"

enum { MOST_GRAPHS = 8, MOST_NODES = 300, MOST_EDGES = 1500 };

/* `places` has, for each node, one more than its row, or 0. */
static void add_drawing(struct json *json, const struct graph *graph, const int *places)
{
    json_begin_array(json, "drawn");
    for (size_t i = 0; i < graph->node_count; i++)
        if (places[i] && !graph->nodes[i].is_composite)
            json_number(json, NULL, places[i] - 1);
    json_end_array(json);
    json_begin_array(json, "edges");
    size_t count = 0;
    for (const struct graph_edge *edge = graph->edges; edge < graph->edges + graph->edge_count; edge++)
        if (places[edge->from] && places[edge->to] && count++ < MOST_EDGES)
            JSON_NUMBERS(json, NULL, places[edge->from] - 1, places[edge->to] - 1,
                         edge->made == edge->removed);
    json_end_array(json);
    json_count(json, "edgeCount", graph->edge_count);
}

/* The table's rows are the drawing's nodes too: those with the most time, and the bottleneck. */
static void add_graph(struct page *page, const struct graphs *graphs, const struct graph *graph)
{
    g_autofree struct sortable *nodes = g_new(struct sortable, graph->node_count);
    g_autofree int *places = g_new0(int, graph->node_count);
    for (size_t i = 0; i < graph->node_count; i++)
        nodes[i] = (struct sortable){&graph->nodes[i],
                                     graph->nodes[i].name,
                                     {(int)i == graph->bottleneck ? G_MAXDOUBLE : graph->nodes[i].time}};
    size_t kept = page_keep_largest(nodes, graph->node_count, MOST_NODES);
    for (size_t i = 0; i < kept; i++)
        places[(const struct graph_node *)nodes[i].item - graph->nodes] = (int)i + 1;

    struct json *json = page->json;
    json_begin_object(json, NULL);
    page_text(page, "name", graph->name);
    json_seconds(json, "span", graph->span);
    json_flag(json, "hasBottleneck", graph->bottleneck != GRAPH_NONE);
    json_flag(json, "bottleneckWaits", graph->bottleneck_waits);
    add_drawing(json, graph, places);
    struct page_table table;
    PAGE_TABLE_OPEN(&table, page, "table", "nodes", {"name", "Node"}, {"type", "Type"}, {"inside", "Part of"},
                    {"made at", "Made at"}, {"executions", "Executions"}, {"seconds", "Time"},
                    {"concurrency", "Concurrency"}, {"peak", "Peak"}, {"load", "Load"});
    view_nodes(&table.out, graphs, (size_t)(graph - graphs->graphs), nodes, kept);
    page_table_close(&table, NULL, graph->node_count - kept);
    json_end_object(json);
}

void page_graphs(struct page *page)
{
    GError *error = NULL;
    struct graphs *graphs = graphs_analyse(page->model->run, page->filter, &error);
    if (!graphs) {
        page_fail(page, error);
        return;
    }
    g_autofree struct sortable *largest = g_new(struct sortable, graphs->count);
    size_t count = 0;
    for (const struct graph *graph = graphs->graphs; graph < graphs->graphs + graphs->count; graph++)
        if (graph->node_count)
            largest[count++] = (struct sortable){graph, graph->name, {graph->time}};
    size_t kept = page_keep_largest(largest, count, MOST_GRAPHS);
    json_begin_object(page->json, "graphs");
    json_begin_array(page->json, "list");
    for (size_t i = 0; i < kept; i++)
        add_graph(page, graphs, largest[i].item);
    json_end_array(page->json);
    json_count(page->json, "omitted", count - kept);
    json_end_object(page->json);
    graphs_free(graphs);
}
