/* Each ring.* does the same on two ranks: see RING_CALLS in mpi_support.py. */
#include <mpi.h>
#include <stdio.h>

int main(void)
{
    int rank, out[10] = {0}, in[20], counts[2] = {1, 2}, places[2] = {0, 1}, found, *value;
    MPI_Request requests[2];
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int round = 0; round < 4; round++) {
        MPI_Irecv(in, 20, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &requests[0]);
        MPI_Isend(out, 3 + rank, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    out[0] = rank + 1;
    MPI_Allgatherv(out, rank + 1, MPI_INT, in, counts, places, MPI_INT, MPI_COMM_WORLD);
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &value, &found);
    MPI_Finalize();
    if (rank == 0 && found)
        printf("%d\n", in[0] + in[1]);
    return 0;
}
