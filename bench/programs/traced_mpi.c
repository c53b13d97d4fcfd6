/* Makes traces to read: `traced_mpi KIND STEPS`.
 *   solver    timers, a halo exchange and a reduction in each step
 *   messages  nothing but blocking messages around a ring
 *   self      prints the cost of a send and a receive on one rank; STEPS is the batch */
#include "measure.h"

#include <mpi.h>
#include <string.h>
#ifdef PROFILING_ON
#include <tarry.h>
#else
#define TARRY_SCOPE(name)
#endif

static int rank, size;
static double cells[4][8];

static void work(int amount)
{
    TARRY_SCOPE("work");
    for (int i = 0; i < amount; i++) {
        TARRY_SCOPE("kernel");
    }
}

static void solver_step(long step)
{
    TARRY_SCOPE("step");
    work(8 + (int)((step + rank) % 4) * 4);
    MPI_Request requests[4];
    for (int side = 0; side < 2; side++) {
        int from = (rank + (side ? 1 : size - 1)) % size, to = (rank + (side ? size - 1 : 1)) % size;
        MPI_Irecv(cells[side], 8, MPI_DOUBLE, from, side, MPI_COMM_WORLD, &requests[side]);
        MPI_Isend(cells[2 + side], 8, MPI_DOUBLE, to, side, MPI_COMM_WORLD, &requests[2 + side]);
    }
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    MPI_Allreduce(MPI_IN_PLACE, cells[0], 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static void pass_messages(long count)
{
    for (long i = 0; i < count; i++) {
        MPI_Send(cells[0], 8, MPI_DOUBLE, (rank + 1) % size, 0, MPI_COMM_WORLD);
        MPI_Recv(cells[1], 8, MPI_DOUBLE, (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    long steps = atol(argv[2]);
    if (strcmp(argv[1], "self") == 0)
        measure("pair", pass_messages, NULL, steps);
    else if (strcmp(argv[1], "messages") == 0)
        pass_messages(steps);
    else
        for (long step = 0; step < steps; step++)
            solver_step(step);
    MPI_Finalize();
}
