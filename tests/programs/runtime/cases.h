/* What the runtime's test programs share, and their main. */
#include "../cases.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <tarry.h>

HELPER void calls(const char *name, long count)
{
    for (long i = 0; i < count; i++) {
        tarry_start(name);
        tarry_stop(name);
    }
}

HELPER double microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

HELPER void use_up_descriptors(void)
{
    CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){32, 32}) == 0);
    while (dup(STDERR_FILENO) >= 0)
        continue;
}

HELPER void run_thread(void *(*body)(void *))
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, body, NULL) == 0);
    pthread_join(thread, NULL);
}

static int argument_count;
static char **arguments;

__attribute__((no_instrument_function)) int main(int argc, char **argv)
{
    argument_count = argc;
    arguments = argv;
    return run_case(argc, argv);
}
