/* No timers: rank 1 spends five times as long in one function. Without MPI it is one such rank. */
#include <time.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

static volatile double sink;

__attribute__((noinline)) static void pair_force(int milliseconds)
{
    for (clock_t end = clock() + milliseconds * (CLOCKS_PER_SEC / 1000); clock() < end;)
        for (int i = 0; i < 200000; i++)
            sink += i; /* the hot line */
}

__attribute__((noinline)) static void time_step(int rank)
{
    pair_force(rank == 1 ? 400 : 80);
    sink = 0;
}

int main(void)
{
    int rank = 1;
#ifdef WITH_MPI
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#endif
    time_step(rank);
#ifdef WITH_MPI
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
#endif
}
