/* A small data-flow runtime that describes itself to Tarry. Semaphores stand for its edges.
 *
 *     ./flow_graph && tarry graph && tarry graph --dot | dot -Tsvg > graph.svg */
#include <pthread.h>
#include <semaphore.h>
#include <tarry.h>
#include <time.h>

enum { MESSAGES = 60, MOST_THREADS = 3 };

struct node {
    const char *name;
    int threads;
    long milliseconds; /* that its body takes */
    sem_t inbox;
    struct node *successor;
    tarry_flow_node *traced;
    tarry_flow_port *input, *output;
    pthread_t workers[MOST_THREADS];
};

static void *work(void *argument)
{
    struct node *node = argument;
    for (int i = 0; i < MESSAGES / node->threads; i++) {
        sem_wait(&node->inbox);
        tarry_flow_body_begin(node->traced);
        nanosleep(&(struct timespec){.tv_nsec = node->milliseconds * 1000000}, NULL);
        tarry_flow_body_end(node->traced);
        if (node->successor)
            sem_post(&node->successor->inbox);
    }
    return NULL;
}

int main(void)
{
    /* Decoding takes the most time, but three threads share it: encoding is the bottleneck. */
    struct node nodes[] = {{.name = "read", .threads = 1, .milliseconds = 1},
                           {.name = "decode", .threads = 3, .milliseconds = 6},
                           {.name = "encode", .threads = 1, .milliseconds = 4},
                           {.name = "write", .threads = 1, .milliseconds = 1}};
    struct node *const end = nodes + sizeof nodes / sizeof *nodes;

    tarry_flow_graph *graph = tarry_flow_graph_create("transcode");
    for (struct node *node = nodes; node < end; node++) {
        node->traced =
            tarry_flow_node_create(graph, node->threads > 1 ? "parallel" : "serial", node->name, NULL);
        node->input = tarry_flow_input(node->traced, NULL);
        node->output = tarry_flow_output(node->traced, NULL);
        sem_init(&node->inbox, 0, node == nodes ? MESSAGES : 0);
        if (node > nodes) {
            node[-1].successor = node;
            tarry_flow_connect(node[-1].output, node->input);
        }
    }
    for (struct node *node = nodes; node < end; node++)
        for (int i = 0; i < node->threads; i++)
            pthread_create(&node->workers[i], NULL, work, node);
    for (struct node *node = nodes; node < end; node++)
        for (int i = 0; i < node->threads; i++)
            pthread_join(node->workers[i], NULL);
    return 0;
}
