/* For MPI programs of several cases: `program CASE [multiple]` runs one. */
#include "../cases.h"

#include <mpi.h>

#define WORLD MPI_COMM_WORLD

__attribute__((unused)) static int rank, size, out[4096], in[4096];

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

static inline int run_mpi_case(int argc, char **argv)
{
    int level = argc > 2 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, provided;
    MPI_Init_thread(&argc, &argv, level, &provided);
    CHECK(provided >= level);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    run_case(argc, argv);
    return MPI_Finalize();
}
