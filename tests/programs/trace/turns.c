/* For four seconds, rank 0 works for 20 ms in each turn, and rank 1 only waits for it. The argument says
 * whether that is in a receive or a barrier. */
#include <mpi.h>
#include <string.h>
#include <tarry.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int turn = 0; turn < 200; turn++) {
        if (rank == 0) {
            tarry_start("work");
            usleep(20000);
            tarry_stop("work");
        }
        if (strcmp(argv[1], "barrier") == 0)
            MPI_Barrier(MPI_COMM_WORLD);
        else if (rank == 0)
            MPI_Send(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD);
        else
            MPI_Recv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    return MPI_Finalize();
}
