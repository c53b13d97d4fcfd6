/* Has no MPI, and asks whether there is one. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

extern int MPI_Finalized(int *flag) __attribute__((weak));

int main(void)
{
    int (*initialized)(int *) = (int (*)(int *))dlsym(RTLD_DEFAULT, "MPI_Initialized");
    int is_running = 0, has_ended = 0, has_library = 0;
    dlerror();
    for (int i = 0; i < 3; i++)
        if ((initialized && initialized(&is_running) != 0) ||
            (MPI_Finalized && MPI_Finalized(&has_ended) != 0))
            return 1;
    char line[4096];
    FILE *maps = fopen("/proc/self/maps", "r");
    while (maps && fgets(line, sizeof line, maps))
        has_library |= strstr(line, "/libmpi") != NULL;
    if (maps)
        fclose(maps);
    printf("%d %d %d %d\n", is_running, has_ended, has_library, dlerror() != NULL);
    return 0;
}
