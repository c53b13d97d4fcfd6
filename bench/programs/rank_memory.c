/* Prints the resident KiB of a rank and of its keeper, after a little communication and the keeper's first
 * write. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void print_resident(const char *label, unsigned pid)
{
    char line[128];
    snprintf(line, sizeof line, "/proc/%u/smaps_rollup", pid);
    FILE *file = fopen(line, "r");
    while (fgets(line, sizeof line, file))
        if (strncmp(line, "Rss:", 4) == 0)
            printf("%s %s", label, line + 4 + strspn(line + 4, " "));
    fclose(file);
}

/* A hub begins with its keeper's process id. */
static unsigned find_keeper(void)
{
    char line[512];
    unsigned pid = 0;
    FILE *maps = fopen("/proc/self/maps", "r");
    for (void *start; fgets(line, sizeof line, maps);)
        if (strstr(line, "/dev/shm/tarry-") && strstr(line, "/hub") && sscanf(line, "%p", &start) == 1)
            pid = *(unsigned *)start;
    fclose(maps);
    return pid;
}

int main(void)
{
    int value = 1;
    MPI_Init(NULL, NULL);
    for (int i = 0; i < 1000; i++)
        MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    sleep(2);
    print_resident("rank", (unsigned)getpid());
    unsigned keeper = find_keeper();
    if (keeper)
        print_resident("keeper", keeper);
    return MPI_Finalize();
}
