/* A program of several cases: `program CASE [multiple]` runs one. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD
#define CHECK(condition) ((condition) ? (void)0 : fail(#condition, __LINE__))
#define CASE(name)  \
    {               \
#name, name \
    }
#define MAIN(...)                                                          \
    int main(int argc, char **argv)                                        \
    {                                                                      \
        static const struct named_case cases[] = {__VA_ARGS__, {NULL, 0}}; \
        return run_case(argc, argv, cases);                                \
    }

struct named_case {
    const char *name;
    void (*run)(void);
};

static int rank, size, out[4096], in[4096];
static char *program;

static inline void fail(const char *condition, int line)
{
    fprintf(stderr, "line %d: %s does not hold\n", line, condition);
    MPI_Abort(WORLD, 1);
}

/* The world's ranks in reverse order. */
static inline MPI_Comm reversed(void)
{
    MPI_Comm comm;
    MPI_Comm_split(WORLD, 0, -rank, &comm);
    return comm;
}

/* Between the even and the odd ranks. */
static inline MPI_Comm evens_and_odds(void)
{
    MPI_Comm half, both;
    MPI_Comm_split(WORLD, rank % 2, rank, &half);
    MPI_Intercomm_create(half, 0, WORLD, 1 - rank % 2, 99, &both);
    MPI_Comm_free(&half);
    return both;
}

static inline int run_case(int argc, char **argv, const struct named_case *cases)
{
    int level = argc > 2 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, provided;
    program = argv[0];
    MPI_Init_thread(&argc, &argv, level, &provided);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    while (cases->name && strcmp(cases->name, argv[1]) != 0)
        cases++;
    CHECK(cases->name && provided >= level && in[0] == out[0]);
    cases->run();
    return MPI_Finalize();
}
