/* For test programs that hold several cases and run the one that their first argument names. */
#ifndef CASES_H
#define CASES_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define HELPER static __attribute__((unused, no_instrument_function))

#define CHECK(condition) check_that(!!(condition), #condition, __FILE__, __LINE__)

HELPER void check_that(int holds, const char *condition, const char *file, int line)
{
    if (!holds) {
        fprintf(stderr, "%s:%d: not %s\n", file, line, condition);
        _exit(99);
    }
}

HELPER void sleep_ms(long milliseconds)
{
    struct timespec left = {milliseconds / 1000, milliseconds % 1000 * 1000000};
    while (nanosleep(&left, &left) != 0)
        continue;
}

struct test_case {
    const char *name;
    void (*run)(void);
};

/* Stands in for the head of the case's function. The linker gathers the list. */
#define CASE(function)                                                   \
    static void function(void);                                          \
    static const struct test_case case_##function                        \
        __attribute__((used, section("cases"))) = {#function, function}; \
    static void function(void)

extern const struct test_case __start_cases[], __stop_cases[];

static inline __attribute__((no_instrument_function)) int run_case(int argc, char **argv)
{
    const struct test_case *one = __start_cases;
    CHECK(argc > 1);
    while (one < __stop_cases && strcmp(one->name, argv[1]) != 0)
        one++;
    CHECK(one < __stop_cases);
    one->run();
    return 0;
}

#endif
