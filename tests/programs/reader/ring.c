/* Rank r calls `work` 10 (r + 1) times, has a helper thread call `chunk` 3 times, and sends 800 bytes
 * to the next rank. With the argument "kill", rank 1 then dies of SIGKILL. */
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <tarry.h>

static void call(const char *name, int times)
{
    for (int i = 0; i < times; i++) {
        tarry_start(name);
        tarry_event_add_here(tarry_event_find("step"), i);
        tarry_stop(name);
    }
}

static void *help(void *unused)
{
    call("chunk", 3);
    return unused;
}

int main(int argc, char **argv)
{
    int rank, size, provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    tarry_start("solve");
    call("work", 10 * (rank + 1));
    pthread_t helper;
    pthread_create(&helper, NULL, help, NULL);
    pthread_join(helper, NULL);
    double cells[100] = {0};
    MPI_Sendrecv_replace(cells, 100, MPI_DOUBLE, (rank + 1) % size, 0, (rank + size - 1) % size, 0,
                         MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
    if (argc > 1 && strcmp(argv[1], "kill") == 0 && rank == 1)
        raise(SIGKILL);
    tarry_stop("solve");
    MPI_Finalize();
    return 0;
}
