/* Four ranks, each of which blocks for good in another way. */
#include "mpi/cases.h"

int main(void)
{
    MPI_Request requests[2];
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm comm = reversed();
    if (rank == 0) {
        MPI_Ssend(out, 1, MPI_INT, 2, 11, comm);
    } else if (rank == 1) {
        MPI_Irecv(in, 1, MPI_INT, 1, 22, comm, &requests[0]);
        MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    } else if (rank == 2) {
        MPI_Issend(out, 1, MPI_INT, 3, 33, WORLD, &requests[0]);
        MPI_Irecv(in, 1, MPI_INT, 0, 44, WORLD, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    } else {
        MPI_Allreduce(out, in, 1, MPI_INT, MPI_SUM, comm);
    }
    return MPI_Finalize();
}
