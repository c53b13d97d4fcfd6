/* Rank 0 takes far longer in "compute"; then rank R sends R + 1 messages of 1 KiB to the next. */
#include <mpi.h>
#include <tarry.h>
#include <unistd.h>

static void compute(int rank)
{
    TARRY_SCOPE("compute");
    usleep(rank ? 10000 : 500000);
}

static void exchange(int rank, int size)
{
    TARRY_SCOPE("exchange");
    static char out[1024], in[1024];
    int before = (rank + size - 1) % size;
    for (int i = 0; i <= rank; i++)
        MPI_Send(out, sizeof out, MPI_CHAR, (rank + 1) % size, 5, MPI_COMM_WORLD);
    for (int i = 0; i <= before; i++)
        MPI_Recv(in, sizeof in, MPI_CHAR, before, 5, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    tarry_start("solve");
    compute(rank);
    MPI_Barrier(MPI_COMM_WORLD);
    exchange(rank, size);
    tarry_stop("solve");
    return MPI_Finalize();
}
