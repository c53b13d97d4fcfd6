/* Three ranks; before each operation one of them is late, in a timer that says so. */
#include <mpi.h>
#include <stdio.h>
#include <tarry.h>
#include <unistd.h>

static int rank, step;

/* The delay starts only once the others are about to call MPI. They say so in files, which leaves
 * the trace alone. */
static void be_late(int late_rank, const char *timer)
{
    char path[32];
    if (rank != late_rank) {
        snprintf(path, sizeof path, "ready.%d.%d", step++, rank);
        fclose(fopen(path, "w"));
        return;
    }
    tarry_start(timer);
    for (int other = 0; other < 3; other++)
        for (snprintf(path, sizeof path, "ready.%d.%d", step, other); other != rank && access(path, F_OK);)
            usleep(1000);
    usleep(250000);
    tarry_stop(timer);
    step++;
}

int main(int argc, char **argv)
{
    int value = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Barrier(MPI_COMM_WORLD);

    be_late(1, "before send");
    if (rank == 1)
        MPI_Send(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
    if (rank == 0)
        MPI_Recv(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* late sender */
    MPI_Barrier(MPI_COMM_WORLD);

    be_late(2, "before receive");
    if (rank == 1)
        MPI_Ssend(&value, 1, MPI_INT, 2, 0, MPI_COMM_WORLD); /* late receiver */
    if (rank == 2)
        MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);

    be_late(0, "before barrier");
    MPI_Barrier(MPI_COMM_WORLD); /* wait at barrier */
    be_late(2, "before allreduce");
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); /* wait at NxN */
    be_late(1, "before broadcast");
    MPI_Bcast(&value, 1, MPI_INT, 1, MPI_COMM_WORLD); /* late broadcast */
    MPI_Finalize();
}
