/* For test programs that hold several cases and run the one that their argument names. */
#ifndef CASES_H
#define CASES_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define CHECK(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition), exit(70)))

#define CASE(name)  \
    {               \
#name, name \
    }

struct test_case {
    const char *name;
    void (*run)(void);
};

__attribute__((unused)) static void sleep_ms(long milliseconds)
{
    struct timespec left = {milliseconds / 1000, milliseconds % 1000 * 1000000};
    while (nanosleep(&left, &left)) {
    }
}

/* `cases` ends with a NULL name. */
__attribute__((unused)) static int run_case(const struct test_case *cases, int argc, char **argv)
{
    while (cases->name && (argc < 2 || strcmp(cases->name, argv[1]) != 0))
        cases++;
    CHECK(cases->name);
    cases->run();
    return 0;
}

#endif
