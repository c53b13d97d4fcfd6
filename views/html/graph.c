/* Flow graphs. */
#include "analyses/flow/graph.h"
#include "views/html/page.h"

enum { MOST_GRAPHS = 8, MOST_NODES = 300, MOST_EDGES = 1500 };

/* The table's rows are the drawing's nodes too: those with the most time, and the bottleneck. */
static json_object *graph_data(struct page *page, const struct graph *graph)
{
    g_autofree struct sortable *nodes = g_new(struct sortable, graph->node_count);
    g_autofree int *places = g_new0(int, graph->node_count); /* one more than the row */
    for (size_t i = 0; i < graph->node_count; i++)
        nodes[i] = (struct sortable){&graph->nodes[i],
                                     graph->nodes[i].name,
                                     {(int)i == graph->bottleneck ? G_MAXDOUBLE : graph->nodes[i].time}};
    size_t kept = page_keep_largest(nodes, graph->node_count, MOST_NODES);
    json_object *rows = json_object_new_array(), *edges = json_object_new_array(),
                *drawn = json_object_new_array();
    for (size_t i = 0; i < kept; i++) {
        const struct graph_node *node = nodes[i].item;
        places[node - graph->nodes] = (int)i + 1;
        PAGE_ADD_ROW(rows, page_text(page, node->name), page_text(page, node->type),
                     page_text(page, node->composite == GRAPH_NONE ? "" : graph->nodes[node->composite].name),
                     page_place(page, node->file, node->line), page_number((double)node->executions),
                     page_seconds(node->time), page_number(node->concurrency), page_integer(node->peak),
                     page_number(node->load));
    }
    for (size_t i = 0; i < graph->node_count; i++)
        if (places[i] && !graph->nodes[i].is_composite)
            json_object_array_add(drawn, page_integer(places[i] - 1));
    for (const struct graph_edge *edge = graph->edges; edge < graph->edges + graph->edge_count; edge++)
        if (places[edge->from] && places[edge->to] && json_object_array_length(edges) < MOST_EDGES)
            PAGE_ADD_ROW(edges, page_integer(places[edge->from] - 1), page_integer(places[edge->to] - 1),
                         json_object_new_boolean(edge->made == edge->removed));
    const char *columns = "Node:text|Type:text|Part of:text|Made at:text|Executions:count|Time:seconds|"
                          "Concurrency:count|Peak:count|Load:share";
    return PAGE_OBJECT({"name", page_text(page, graph->name)}, {"span", page_seconds(graph->span)},
                       {"hasBottleneck", json_object_new_boolean(graph->bottleneck != GRAPH_NONE)},
                       {"bottleneckWaits", json_object_new_boolean(graph->bottleneck_waits)},
                       {"drawn", drawn}, {"edges", edges},
                       {"edgeCount", page_integer((int64_t)graph->edge_count)},
                       {"table", page_table(columns, rows, -1, graph->node_count - kept)});
}

json_object *page_graphs(struct page *page)
{
    GError *error = NULL;
    struct graphs *graphs = graphs_analyse(page->model->run, page->filter, &error);
    if (!graphs)
        return page_fail(page, error);
    g_autofree struct sortable *largest = g_new(struct sortable, graphs->count);
    size_t count = 0;
    for (const struct graph *graph = graphs->graphs; graph < graphs->graphs + graphs->count; graph++)
        if (graph->node_count)
            largest[count++] = (struct sortable){graph, graph->name, {graph->time}};
    size_t kept = page_keep_largest(largest, count, MOST_GRAPHS);
    json_object *list = json_object_new_array();
    for (size_t i = 0; i < kept; i++)
        json_object_array_add(list, graph_data(page, largest[i].item));
    graphs_free(graphs);
    return PAGE_OBJECT({"list", list}, {"omitted", page_integer((int64_t)(count - kept))});
}
