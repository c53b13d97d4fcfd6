/* What regions, flow graphs, pipelines and ITT tasks cost; or, given sizes, a run for the commands. */
#include "itt/client/ittnotify.h"
#include "measure.h"

#include <tarry.h>

#define LOOP(name, ...)                    \
    static void name(long count)           \
    {                                      \
        for (long i = 0; i < count; i++) { \
            __VA_ARGS__;                   \
        }                                  \
    }

static volatile int result;
static tarry_flow_graph *graph;
static tarry_flow_node *node;
static tarry_flow_port *port;
static tarry_stage *stage;
static __itt_domain *domain;
static __itt_string_handle *name;

LOOP(timer, TARRY_SCOPE("timer"))
LOOP(region, TARRY_BLOCK("region"))
LOOP(library_region, TARRY_REGION("library", TARRY_KIND_FUNCTION | TARRY_IN_LIBRARY, NULL))
LOOP(wrapped_call, (void)TARRY_CALL(result, TARRY_RESULT < 0))
LOOP(failing_call, (void)TARRY_CALL(result, TARRY_RESULT == 0))
LOOP(marker, TARRY_MARKER("marker"))
LOOP(argument, TARRY_ARGUMENT(int, "size", (int)i))
LOOP(span, tarry_span open; TARRY_SPAN_BEGIN(&open, "span"); TARRY_SPAN_END(&open))
LOOP(body, tarry_flow_body_begin(node); tarry_flow_body_end(node))
LOOP(put, tarry_flow_put_begin(port); tarry_flow_put_end(port))
LOOP(wait, tarry_flow_node_reserve(node); tarry_flow_node_release(node))
LOOP(frame, tarry_stage_begin(stage, (uint64_t)i, TARRY_NO_DEVICE); tarry_stage_end(stage, (uint64_t)i))
LOOP(task, __itt_task_begin(domain, __itt_null, __itt_null, name); __itt_task_end(domain))
LOOP(task_with_id, __itt_task_begin(domain, __itt_id_make(&name, (uint64_t)i), __itt_null, name);
     __itt_task_end(domain))
LOOP(new_node,
     tarry_flow_connect(port, tarry_flow_input(tarry_flow_node_create(graph, "type", NULL, NULL), NULL)))

static void next_region(long count)
{
    TARRY_BLOCK("first");
    for (long i = 0; i < count; i++)
        TARRY_NEXT("next");
}

static void skipped_region(long count)
{
    TARRY_REGION("quiet", TARRY_KIND_BLOCK | TARRY_SKIP_NESTED, NULL);
    region(count);
}

static void adopted_task(long count)
{
    TARRY_BLOCK("submitter");
    tarry_parent parent = tarry_parent_capture();
    for (long i = 0; i < count; i++) {
        tarry_parent_adopt(parent);
        timer(1);
        tarry_parent_release();
    }
}

static void measure_calls(void)
{
    enum { COUNT = 5000 };
    TARRY_BLOCK("main");
    domain = __itt_domain_create("domain");
    name = __itt_string_handle_create("task");
    stage = tarry_stage_find(tarry_pipeline_find("pipeline", 0), "stage");
    measure("plain timer", timer, NULL, COUNT);
    measure("region", region, NULL, COUNT);
    measure("next region", next_region, NULL, COUNT);
    measure("wrapped call", wrapped_call, NULL, COUNT);
    measure("wrapped call that fails", failing_call, NULL, COUNT);
    measure("marker", marker, NULL, COUNT);
    measure("argument", argument, NULL, COUNT);
    measure("skipped region", skipped_region, NULL, COUNT);
    measure("span", span, NULL, COUNT);
    measure("timer under an adopted parent", adopted_task, NULL, COUNT);
    measure("flow node's body", body, NULL, COUNT);
    measure("flow put", put, NULL, COUNT);
    measure("flow wait", wait, NULL, COUNT);
    measure("new flow node with a port and an edge", new_node, NULL, 100);
    measure("frame in a stage", frame, NULL, COUNT);
    measure("ITT task", task, NULL, COUNT);
    measure("ITT task with an id", task_with_id, NULL, COUNT);
    tarry_region_limits(100, 0);
    measure("region under limits", library_region, NULL, COUNT);
    tarry_region_limits(0, 0);
    tarry_pause();
    measure("region while paused", region, NULL, COUNT);
}

static void make_run(long nodes, long frames)
{
    for (long i = 1; i < nodes; i++) {
        char label[32];
        snprintf(label, sizeof label, "node %ld", i % 1000);
        node = tarry_flow_node_create(graph, "type", label, NULL);
        tarry_flow_connect(port, tarry_flow_input(node, NULL));
        port = tarry_flow_output(node, NULL);
        body(3);
    }
    tarry_pipeline *pipeline = tarry_pipeline_find("pipeline", (size_t)frames);
    tarry_stage *stages[] = {tarry_stage_find(pipeline, "a"), tarry_stage_find(pipeline, "b"),
                             tarry_stage_find(pipeline, "c")};
    for (long i = 0; i < frames * 3 / 2; i++) {
        for (int s = 0; s < 3; s++)
            tarry_stage_begin(stages[s], (uint64_t)(i + 2 - s), TARRY_NO_DEVICE);
        for (int s = 0; s < 3; s++)
            tarry_stage_end(stages[s], (uint64_t)(i + 2 - s));
    }
}

int main(int argc, char **argv)
{
    graph = tarry_flow_graph_create("graph");
    node = tarry_flow_node_create(graph, "type", "node", NULL);
    port = tarry_flow_output(node, NULL);
    if (argc == 3)
        make_run(atol(argv[1]), atol(argv[2]));
    else
        measure_calls();
    return 0;
}
