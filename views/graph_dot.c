#include "views/graph.h"

#include <math.h>

enum { LABEL_WIDTH = 60 };

struct drawing {
    FILE *file;
    const struct graph *graph;
    size_t number;
    int *first_member, *next_member; /* by node; the graph's own list starts at first_member[node_count] */
    bool *has_edge;
};

/* Within quotes, Graphviz reads backslash escapes and HTML entities. */
static void write_text(FILE *file, const char *text)
{
    g_autofree char *cut = text_cut(text, LABEL_WIDTH);
    for (const char *c = cut; *c; c++) {
        if (*c == '"' || *c == '\\')
            fputc('\\', file);
        fputc(*c, file);
        if (*c == '&')
            fputs("amp;", file);
    }
}

static void write_node(const struct drawing *drawing, int index, int indent)
{
    FILE *file = drawing->file;
    const struct graph_node *node = &drawing->graph->nodes[index];
    fprintf(file, "%*sg%zun%d [label=\"", indent, "", drawing->number, index + 1);
    write_text(file, node->name);
    fputs("\\n", file);
    write_text(file, node->type);
    if (node->executions)
        fprintf(file, "\\n%s, %s", text_counted(node->executions, "execution").text,
                text_time(node->time).text);
    if (isfinite(node->load))
        fprintf(file, "\\nload %s, up to %u at once", text_percent(node->load).text, node->peak);
    if (node->waits.reserved)
        fprintf(file, "\\n%s, %s", text_counted(node->waits.reserved, "wait").text,
                text_time(node->waits.time).text);
    if (index == drawing->graph->bottleneck)
        fputs("\\nbottleneck\", color=\"#b2182b\", penwidth=3", file);
    else
        fputc('"', file);
    fprintf(file, ", fillcolor=\"0.08 %.2f 1\"];\n", isfinite(node->load) ? 0.6 * node->load : 0);
}

static void write_members(const struct drawing *drawing, int first, int indent)
{
    for (int index = first; index != GRAPH_NONE; index = drawing->next_member[index]) {
        const struct graph_node *node = &drawing->graph->nodes[index];
        if (!node->is_composite) {
            write_node(drawing, index, indent);
            continue;
        }
        fprintf(drawing->file, "%*ssubgraph cluster_g%zun%d {\n%*sstyle=\"rounded,dashed\"; label=\"", indent,
                "", drawing->number, index + 1, indent + 2, "");
        write_text(drawing->file, node->name);
        fputs("\";\n", drawing->file);
        if (drawing->has_edge[index] || node->peak || index == drawing->graph->bottleneck)
            write_node(drawing, index, indent + 2);
        write_members(drawing, drawing->first_member[index], indent + 2);
        fprintf(drawing->file, "%*s}\n", indent, "");
    }
}

/* Only where a node has several is the port worth naming. */
static void write_port(const struct drawing *drawing, const char *attribute, int index)
{
    const struct graph_port *port = &drawing->graph->ports[index];
    const struct graph_node *node = &drawing->graph->nodes[port->node];
    if ((port->is_output ? node->outputs : node->inputs) < 2)
        return;
    fprintf(drawing->file, ", %s=\"", attribute);
    write_text(drawing->file, port->name);
    fputc('"', drawing->file);
}

static void write_edge(const struct drawing *drawing, const struct graph_edge *edge)
{
    fprintf(drawing->file, "    g%zun%d -> g%zun%d [%s", drawing->number, edge->from + 1, drawing->number,
            edge->to + 1,
            edge->made > edge->removed ? "style=solid" : "style=dashed, color=gray50, label=removed");
    write_port(drawing, "taillabel", edge->output);
    write_port(drawing, "headlabel", edge->input);
    fputs("];\n", drawing->file);
}

static void write_graph(FILE *file, const struct graph *graph, size_t number)
{
    int *first_member = g_new(int, graph->node_count + 1);
    int *next_member = g_new(int, graph->node_count);
    bool *has_edge = g_new0(bool, graph->node_count);
    struct drawing drawing = {file, graph, number, first_member, next_member, has_edge};
    for (size_t i = 0; i <= graph->node_count; i++)
        first_member[i] = GRAPH_NONE;
    for (size_t i = graph->node_count; i-- > 0;) {
        int composite = graph->nodes[i].composite;
        int *first = &first_member[composite == GRAPH_NONE ? graph->node_count : (size_t)composite];
        next_member[i] = *first;
        *first = (int)i;
    }
    for (size_t i = 0; i < graph->edge_count; i++)
        has_edge[graph->edges[i].from] = has_edge[graph->edges[i].to] = true;

    fprintf(file, "  subgraph cluster_g%zu {\n    label=\"", number);
    write_text(file, graph->name);
    fputs("\";\n", file);
    write_members(&drawing, first_member[graph->node_count], 4);
    for (size_t i = 0; i < graph->edge_count; i++)
        write_edge(&drawing, &graph->edges[i]);
    fputs("  }\n", file);
    g_free(has_edge);
    g_free(next_member);
    g_free(first_member);
}

void view_graphs_dot(FILE *file, const struct graphs *graphs, bool incomplete)
{
    fputs("digraph tarry {\n"
          "  rankdir=LR; fontname=\"sans-serif\"; color=gray60;\n"
          "  node [shape=box, style=\"rounded,filled\", color=black, fontname=\"sans-serif\", fontsize=11];\n"
          "  edge [fontname=\"sans-serif\", fontsize=9, labeldistance=2.2];\n",
          file);
    if (incomplete || !graphs->count)
        fprintf(file, "  label=\"%s\";\n",
                incomplete ? "Incomplete: some files were left out" : "This run has no flow graph");
    for (size_t i = 0; i < graphs->count; i++)
        write_graph(file, &graphs->graphs[i], i + 1);
    fputs("}\n", file);
}
