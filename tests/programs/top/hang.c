/* hang deadlock | straggler, on 4 ranks. It gives up after a minute. */
#include <mpi.h>
#include <string.h>
#include <tarry.h>
#include <unistd.h>

/* Ranks 0 and 1 each receive first; the others have gone on to the barrier. */
static void deadlock(int rank)
{
    TARRY_SCOPE("exchange");
    int word;
    if (rank < 2)
        MPI_Recv(&word, 1, MPI_INT, 1 - rank, 70 + rank, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
}

/* Rank 3 dawdles until the file "go" exists. Rank 2 waits for it in a barrier of the two, rank 1 for
 * messages from both, and rank 0 in MPI_Finalize. */
static void straggler(int rank)
{
    MPI_Comm pair;
    MPI_Comm_split(MPI_COMM_WORLD, rank / 2, rank, &pair);
    int words[2] = {0};
    while (rank == 3 && access("go", F_OK) != 0) {
        TARRY_SCOPE("dawdle");
        usleep(20000);
    }
    if (rank >= 2) {
        MPI_Barrier(pair);
        MPI_Send(words, 1, MPI_INT, 1, rank, MPI_COMM_WORLD);
    } else if (rank == 1) {
        MPI_Request requests[2];
        MPI_Irecv(&words[0], 1, MPI_INT, 2, 2, MPI_COMM_WORLD, &requests[0]);
        MPI_Irecv(&words[1], 1, MPI_INT, 3, MPI_ANY_TAG, MPI_COMM_WORLD, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
}

int main(int argc, char **argv)
{
    int rank;
    alarm(60);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (strcmp(argv[1], "deadlock") == 0)
        deadlock(rank);
    else
        straggler(rank);
    return MPI_Finalize();
}
