/* `messages ROUNDS` on four ranks: each sort of message and collective that a trace holds. A message's
 * length in bytes is its tag. */
#include <mpi.h>
#include <stdlib.h>
#include <tarry.h>

static char out[1 << 17], in[4][1 << 17];

static void exchange(int rank, MPI_Comm reversed)
{
    TARRY_SCOPE("exchange");
    int next = (rank + 1) % 4, previous = (rank + 3) % 4;
    MPI_Request requests[4];
    MPI_Sendrecv(out, 7, MPI_CHAR, next, 7, in[0], 100, MPI_CHAR, previous, 7, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    MPI_Irecv(in[0], 100, MPI_CHAR, MPI_ANY_SOURCE, 11, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(in[1], sizeof out, MPI_CHAR, MPI_ANY_SOURCE, MPI_ANY_TAG, reversed, &requests[1]);
    MPI_Isend(out, 11, MPI_CHAR, previous, 11, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(out, 20000, MPI_CHAR, rank >= 2, 20000, reversed,
              &requests[3]); /* rank 0 is the higher there */
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
}

static void collectives(MPI_Comm reversed)
{
    TARRY_SCOPE("collectives");
    MPI_Request request;
    MPI_Bcast(out, 16, MPI_CHAR, 0, reversed);
    MPI_Allreduce(out, in[0], 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void oddities(int rank, MPI_Comm reversed)
{
    MPI_Request request;
    MPI_Irecv(in[0], 1, MPI_CHAR, MPI_ANY_SOURCE, 99, MPI_COMM_WORLD, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);

    MPI_Comm across;
    MPI_Intercomm_create(reversed, 0, MPI_COMM_WORLD, 3 - rank % 2, 5, &across);
    if (rank == 0)
        MPI_Send(out, 300, MPI_CHAR, 0, 300, across);
    if (rank == 3) {
        MPI_Probe(1, 300, across, MPI_STATUS_IGNORE);
        MPI_Recv(in[0], 300, MPI_CHAR, 1, 300, across, MPI_STATUS_IGNORE);
    }
    MPI_Bcast(out, 1, MPI_CHAR, rank % 2 ? 0 : rank ? MPI_ROOT : MPI_PROC_NULL, across);
    MPI_Comm_free(&across);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Comm reversed; /* ranks 2 and 0, and ranks 3 and 1 */
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &reversed);
    for (int round = 0; round < atoi(argv[1]); round++) {
        exchange(rank, reversed);
        collectives(reversed);
    }
    oddities(rank, reversed);
    tarry_event_add(tarry_event_find("cells"), 40 + rank);
    MPI_Finalize();
}
