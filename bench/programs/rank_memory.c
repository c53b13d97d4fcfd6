/* Prints a rank's resident KiB after a little communication. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int main(void)
{
    int value = 1;
    char line[128];
    MPI_Init(NULL, NULL);
    for (int i = 0; i < 1000; i++)
        MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    usleep(300000);
    FILE *file = fopen("/proc/self/smaps_rollup", "r");
    while (fgets(line, sizeof line, file))
        if (strncmp(line, "Rss:", 4) == 0)
            printf("%s", line + 4);
    fclose(file);
    return MPI_Finalize();
}
