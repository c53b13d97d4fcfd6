#include "cases.h"

#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <tarry.h>
#include <unistd.h>

static void leaf(void)
{
    TARRY_FUNCTION();
}

static void library(int levels)
{
    TARRY_REGION("library", TARRY_KIND_FUNCTION | TARRY_IN_LIBRARY, NULL);
    if (levels > 1) {
        library(levels - 1);
        return;
    }
    leaf();
    TARRY_REGION("forced", TARRY_KIND_BLOCK | TARRY_IN_LIBRARY | TARRY_FORCE, NULL);
}

CASE(deep_library)
{
    library(5);
    library(5);
}

CASE(many_children)
{
    for (int round = 0; round < 2; round++) {
        TARRY_BLOCK("parent");
        for (int i = 0; i < 10; i++) {
            TARRY_BLOCK("child");
            leaf();
        }
    }
}

CASE(limits_at_run_time)
{
    tarry_region_limits(0, 4);
    many_children();
    tarry_region_limits(0, 0);
    many_children();
}

CASE(library_switched_off)
{
    tarry_groups_disable(tarry_group("LIBRARY"));
    library(3);
}

CASE(skip_nested)
{
    {
        TARRY_REGION("quiet", TARRY_SKIP_NESTED, NULL);
        library(2);
        TARRY_MARKER("unseen");
        CHECK(TARRY_CALL(abs(-1), TARRY_RESULT == 1) == 1);
        TARRY_NEXT("loud");
        leaf();
    }
    leaf();
}

CASE(next_while_paused)
{
    TARRY_BLOCK("outer");
    tarry_pause();
    {
        TARRY_BLOCK("unseen");
        TARRY_NEXT("also unseen");
        tarry_resume();
        TARRY_NEXT("seen");
    }
    leaf();
}

CASE(next_with_no_block)
{
    {
        TARRY_FUNCTION();
        TARRY_NEXT("first");
        TARRY_NEXT("second");
    }
    leaf();
}

static jmp_buf escape;

static void jump_out(void)
{
    TARRY_REGION("left by longjmp", TARRY_KIND_BLOCK | TARRY_SKIP_NESTED, NULL);
    longjmp(escape, 1);
}

CASE(long_jump)
{
    {
        TARRY_BLOCK("outer");
        if (!setjmp(escape))
            jump_out();
    }
    leaf();
}

static void recurse(int levels)
{
    TARRY_FUNCTION();
    if (levels > 1)
        recurse(levels - 1);
}

CASE(deep_recursion)
{
    recurse(100000);
}

static int waits;

static void wait_for_device(void *count)
{
    TARRY_CALL_VOID_AS("finish", 0U, "GPU", sleep_ms(20));
    ++*(int *)count;
    errno = EIO;
}

CASE(device)
{
    tarry_backend_set_wait("GPU", wait_for_device, &waits);
    for (int i = 0; i < 3; i++) {
        if (i == 2)
            tarry_backend_set_wait("GPU", NULL, NULL);
        errno = EDOM;
        {
            TARRY_REGION("kernel", TARRY_KIND_BLOCK, "GPU");
            TARRY_REGION("other", TARRY_KIND_BLOCK, "CPU");
        }
        CHECK(errno == EDOM);
    }
    printf("%d\n", waits);
}

CASE(backends)
{
    TARRY_BLOCK("all");
    sleep_ms(10);
    TARRY_REGION("outer", TARRY_KIND_WRAPPER, "OpenCL");
    TARRY_REGION("inner", TARRY_KIND_BLOCK | TARRY_IN_LIBRARY, "OpenCL");
    sleep_ms(10);
}

CASE(arguments)
{
    TARRY_REGION("with arguments", TARRY_KIND_BLOCK | TARRY_SKIP_NESTED, NULL);
    tarry_argument_int("int", -7);
    tarry_argument_int64("int64", INT64_C(1) << 40);
    tarry_argument_double("double", 0.25);
    tarry_argument_string("string", "a \"b\"\n");
    {
        TARRY_BLOCK("skipped");
        tarry_argument_int("of the skipped", 1);
    }
    TARRY_NEXT("plain");
    TARRY_MARKER("marker");
    tarry_span span;
    TARRY_SPAN_BEGIN(&span, "span");
    TARRY_SPAN_END(&span);
}

static enum tarry_walk show(const struct tarry_tree_node *node, void *data)
{
    printf("%d %s %d %#x %s:%d\n", node->depth, node->name, (int)node->calls, node->flags, node->backend,
           (int)node->failed);
    CHECK(node->exclusive <= node->inclusive);
    return strcmp(node->name, "pruned") == 0 ? TARRY_WALK_PRUNE
           : strcmp(node->name, data) == 0   ? TARRY_WALK_STOP
                                             : TARRY_WALK_ON;
}

CASE(walk)
{
    TARRY_BLOCK("pruned");
    leaf();
    TARRY_NEXT_AS("open", TARRY_IN_LIBRARY, "IPP");
    leaf();
    leaf();
    TARRY_CALL(abs(-1), TARRY_RESULT == 1);
    TARRY_MARKER("last");
    TARRY_MARKER("never visited");
    CHECK(tarry_tree_walk(show, "last"));
}

CASE(print)
{
    TARRY_BLOCK("outer \033[2J");
    leaf();
    TARRY_SCOPE("plain timer");
    CHECK(tarry_tree_print(stdout));
    CHECK(tarry_stack_print(stderr));
}

CASE(frozen)
{
    leaf();
    tarry_freeze(1);
    TARRY_BLOCK("late");
    leaf();
    CHECK(tarry_tree_print(stdout));
}

CASE(reset)
{
    TARRY_BLOCK("outer");
    for (int i = 0; i < 5; i++) {
        if (i == 3)
            tarry_reset();
        TARRY_CALL(abs(i), 1);
    }
}

enum { SPANS = 50 };
static tarry_span spans[SPANS];

static void *end_spans(void *unused)
{
    sleep_ms(10);
    for (int i = 0; i < SPANS; i++) {
        tarry_span moved = spans[i];
        tarry_span_end(&moved);
        tarry_span_end(&moved);
    }
    return unused;
}

CASE(span_across_threads)
{
    {
        TARRY_BLOCK("submit");
        for (int i = 0; i < SPANS; i++)
            TARRY_SPAN_BEGIN(&spans[i], "request");
    }
    pthread_t thread;
    pthread_create(&thread, NULL, end_spans, NULL);
    pthread_join(thread, NULL);
}

static void *call_leaves(void *unused)
{
    for (int i = 0; i < 1000; i++) {
        tarry_span span;
        TARRY_SPAN_BEGIN(&span, "span");
        leaf();
        TARRY_SPAN_END(&span);
    }
    return unused;
}

CASE(threads)
{
    pthread_t all[8];
    for (int i = 0; i < 8; i++)
        pthread_create(&all[i], NULL, call_leaves, NULL);
    for (int i = 0; i < 8; i++)
        pthread_join(all[i], NULL);
}

static volatile sig_atomic_t handled;

static void handle(int signal_number)
{
    TARRY_FUNCTION();
    tarry_span span;
    TARRY_SPAN_BEGIN(&span, "in handler");
    TARRY_SPAN_END(&span);
    handled += signal_number == SIGALRM;
}

CASE(signals)
{
    handle(0);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = handle}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
    long rounds = 0;
    for (; handled < 300; rounds++)
        call_leaves(NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
    printf("%ld\n", 1000 * rounds);
}

CASE(forked)
{
    TARRY_BLOCK("before the fork");
    call_leaves(NULL);
    if (!fork()) {
        call_leaves(NULL);
        return;
    }
    int status;
    CHECK(wait(&status) > 0 && status == 0);
}

int main(int argc, char **argv)
{
    return run_case(argc, argv);
}
