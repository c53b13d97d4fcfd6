/* Ends inside "solve" > "step" in the way that argv[1] names. With MPI rank 1 does, once rank 0
 * waits for it. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <tarry.h>
#include <unistd.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

int main(int argc, char **argv)
{
    const char *how = argv[argc - 1];
    tarry_start("solve");
#ifdef WITH_MPI
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0)
        MPI_Sendrecv_replace(&rank, 1, MPI_INT, 1, 0, 1, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Recv(&rank, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    tarry_start("step");
    MPI_Abort(MPI_COMM_WORLD, 5);
#endif
    tarry_start("step");
    if (strcmp(how, "segv") == 0)
        raise(SIGSEGV);
    if (strcmp(how, "term") == 0)
        raise(SIGTERM);
    if (strcmp(how, "kill") == 0)
        raise(SIGKILL);
    if (strcmp(how, "quit") == 0)
        _exit(4);
    tarry_stop("step");
    tarry_stop("solve");
    if (strcmp(how, "misuse") == 0)
        tarry_stop("never started");
    return strcmp(how, "fail") == 0 ? 3 : 0;
}
