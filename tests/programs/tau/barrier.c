/* An MPI program with no macros. With an argument it says "ready" and then waits to be ended. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Barrier(MPI_COMM_WORLD);
    if (argc > 1) {
        puts("ready");
        fflush(stdout);
        sleep(100);
    }
    MPI_Finalize();
    return 0;
}
