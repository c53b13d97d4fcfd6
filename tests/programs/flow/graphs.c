#include "cases.h"

#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <tarry.h>
#include <unistd.h>

struct node {
    tarry_flow_node *node;
    tarry_flow_port *input, *output;
};

static tarry_flow_graph *graph;

static struct node make(const char *name)
{
    tarry_flow_node *node = tarry_flow_node_create(graph, "function", name, NULL); /* made here */
    return (struct node){node, tarry_flow_input(node, NULL), tarry_flow_output(node, NULL)};
}

static void execute(struct node node, int times, long milliseconds)
{
    for (int i = 0; i < times; i++) {
        tarry_flow_body_begin(node.node);
        if (milliseconds)
            sleep_ms(milliseconds);
        tarry_flow_body_end(node.node);
    }
}

CASE(structure)
{
    graph = tarry_flow_graph_create("first name");
    tarry_flow_graph_rename(graph, "shapes");
    struct node source = make("source"), a = make("a"), b = make("b"), sink = make(NULL);
    tarry_flow_node *inner = tarry_flow_node_create(graph, "composite", "inner", NULL);
    tarry_flow_node *outer = tarry_flow_node_create(graph, "composite", "outer", NULL);
    tarry_flow_port *entry = tarry_flow_alias(outer, tarry_flow_alias(inner, a.input, NULL), "entry");
    tarry_flow_compose(outer, b.node);
    tarry_flow_connect(source.output, entry);
    tarry_flow_connect(a.output, b.input);
    tarry_flow_connect(b.output, tarry_flow_input(sink.node, "side"));
    tarry_flow_connect(source.output, sink.input);
    tarry_flow_disconnect(source.output, sink.input);
    tarry_flow_disconnect(source.output, sink.input);
    tarry_flow_disconnect(a.output, b.input);
    tarry_flow_connect(a.output, b.input);

    execute(a, 3, 0);
    execute(b, 4, 0);
    execute(sink, 5, 0);
    for (int i = 0; i < 2; i++) {
        tarry_flow_put_begin(source.output);
        tarry_flow_put_end(source.output);
    }
}

static pthread_barrier_t together;

static void *execute_together(void *node)
{
    tarry_flow_body_begin(node);
    pthread_barrier_wait(&together);
    sleep_ms(100);
    pthread_barrier_wait(&together);
    tarry_flow_body_end(node);
    return NULL;
}

/* The serial node outlasts the wide one by construction, and has less time in all. */
CASE(bottleneck)
{
    enum { THREADS = 6 };
    graph = tarry_flow_graph_create("g");
    struct node wide = make("wide"), serial = make("serial");
    pthread_t threads[THREADS];
    pthread_barrier_init(&together, NULL, THREADS);
    tarry_flow_body_begin(serial.node);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, execute_together, wide.node);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    tarry_flow_body_end(serial.node);
}

static void *release(void *node)
{
    sleep_ms(300);
    tarry_flow_node_release(node);
    tarry_flow_node_release(node);
    tarry_flow_node_release(node); /* one too many */
    return NULL;
}

CASE(waits)
{
    graph = tarry_flow_graph_create("g");
    struct node offload = make("offload");
    pthread_t thread;
    tarry_flow_graph_reserve(graph);
    tarry_flow_node_reserve(offload.node);
    tarry_flow_node_reserve(offload.node);
    execute(offload, 1, 0);
    pthread_create(&thread, NULL, release, offload.node);
    pthread_join(thread, NULL);
}

CASE(nested)
{
    graph = tarry_flow_graph_create("g");
    struct node node = make("recursive");
    tarry_flow_body_begin(node.node);
    execute(node, 2, 5);
    tarry_flow_body_end(node.node);
    tarry_flow_body_end(node.node); /* one too many */
}

CASE(repeated)
{
    for (int i = 0; i < 4; i++) {
        graph = tarry_flow_graph_create(NULL);
        struct node from = make("from"), to = make(i < 3 ? "to" : "other");
        tarry_flow_connect(from.output, to.input);
        execute(from, 2, 0);
    }
}

CASE(killed)
{
    graph = tarry_flow_graph_create("g");
    struct node done = make("done"), stuck = make("stuck");
    tarry_flow_connect(done.output, stuck.input);
    tarry_flow_body_begin(stuck.node);
    sleep_ms(20);
    execute(done, 7, 0);
    raise(SIGKILL);
}

CASE(forked)
{
    graph = tarry_flow_graph_create("g");
    struct node node = make("node");
    execute(node, 2, 0);
    tarry_flow_body_begin(node.node);
    pid_t child = fork();
    tarry_flow_body_end(node.node);
    int status;
    if (child)
        CHECK(wait(&status) == child && status == 0);
    else
        execute(node, 10, 0);
}

CASE(reset_and_pause)
{
    graph = tarry_flow_graph_create("g");
    struct node node = make("node");
    tarry_flow_node_reserve(node.node);
    execute(node, 5, 0);
    tarry_reset();
    execute(node, 2, 0);
    tarry_pause();
    execute(node, 9, 0);
}

CASE(misuse)
{
    graph = tarry_flow_graph_create("g");
    struct node a = make("a"), b = make("b");
    tarry_flow_connect(a.input, b.output);
    tarry_flow_compose(a.node, b.node);
    tarry_flow_compose(b.node, a.node);
    graph = NULL;
    struct node none = make("none");
    CHECK(!none.node && !none.input);
    tarry_flow_connect(a.output, none.input);
    tarry_flow_node_reserve(none.node);
    tarry_flow_put_begin(none.output);
    tarry_flow_put_end(none.output);
    execute(none, 1, 0);
}

CASE(odd_names)
{
    graph = tarry_flow_graph_create("\"]; x -> y [\\");
    struct node a = make("a \"b\" \\N &lt; <i>"), b = make("=1+1\n\033[2J\xff");
    tarry_flow_connect(tarry_flow_output(a.node, "\\\""), b.input);
    execute(b, 1, 0);
}

CASE(too_large)
{
    graph = tarry_flow_graph_create("g");
    tarry_flow_node *node = tarry_flow_node_create(graph, "hub", NULL, NULL);
    long ports = 0;
    while (tarry_flow_input(node, NULL))
        ports++;
    printf("%ld\n", ports);
}

int main(int argc, char **argv)
{
    return run_case(argc, argv);
}
