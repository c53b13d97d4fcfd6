/* A program that holds several cases, and runs the one that its first argument names. */
#ifndef CASES_H
#define CASES_H

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tarry.h>
#include <time.h>
#include <unistd.h>

#define REQUIRE(condition) require(!!(condition), #condition, __LINE__)
#define HELPER static __attribute__((unused, no_instrument_function))

HELPER void require(int holds, const char *condition, int line)
{
    if (!holds) {
        fprintf(stderr, "line %d: not %s\n", line, condition);
        _exit(99);
    }
}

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

HELPER void sleep_ms(long milliseconds)
{
    struct timespec left = {milliseconds / 1000, milliseconds % 1000 * 1000000};
    while (nanosleep(&left, &left) != 0)
        continue;
}

HELPER void run_thread(void *(*body)(void *))
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, body, NULL) == 0);
    pthread_join(thread, NULL);
}

struct named_case {
    const char *name;
    void (*run)(void);
};

#define CASE(function)                                                   \
    static void function(void);                                          \
    static const struct named_case case_##function                       \
        __attribute__((used, section("cases"))) = {#function, function}; \
    static void function(void)

extern const struct named_case __start_cases[], __stop_cases[];
static int argument_count;
static char **arguments;

__attribute__((no_instrument_function)) int main(int argc, char **argv)
{
    argument_count = argc;
    arguments = argv;
    for (const struct named_case *one = __start_cases; one < __stop_cases; one++) {
        if (strcmp(one->name, argv[1]) == 0) {
            one->run();
            return 0;
        }
    }
    return 98;
}

#endif
