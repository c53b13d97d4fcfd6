/* Makes the first call of a kind, which has Tarry ask the loader, with dlerror in the state that argv[1]
 * names. */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif
#ifdef WITH_TARRY
#include <tarry.h>
#endif

static const char *state;

#define AROUND(call)                                                      \
    do {                                                                  \
        if (strcmp(state, "none") != 0)                                   \
            dlopen("./missing.so", RTLD_NOW);                             \
        const char *text = strcmp(state, "read") == 0 ? dlerror() : NULL; \
        call;                                                             \
        if (strcmp(state, "cleared") == 0)                                \
            (void)dlsym(RTLD_DEFAULT, "puts");                            \
        printf("%s: %s, ", #call, text ? text : "-");                     \
        text = dlerror();                                                 \
        puts(text ? text : "-");                                          \
    } while (0)

static void *nothing(void *unused)
{
    return unused;
}

static void in_parallel(void)
{
#pragma omp parallel num_threads(2)
    nothing(NULL);
}

int main(int argc, char **argv)
{
    state = argv[argc - 1];
    pthread_t thread;
    FILE *file;
    AROUND(pthread_create(&thread, NULL, nothing, NULL));
    pthread_join(thread, NULL);
    AROUND(signal(SIGUSR1, SIG_IGN));
    AROUND(file = fopen("/dev/null", "r"));
    fclose(file);
    AROUND(in_parallel());
#ifdef WITH_TARRY
    AROUND(tarry_timer_describe(tarry_current_timer()));
#endif
#ifdef WITH_MPI
    int number;
    AROUND(MPI_Initialized(&number));
    MPI_Init(NULL, NULL);
    AROUND(MPI_Comm_rank(MPI_COMM_WORLD, &number));
    AROUND(MPI_Barrier(MPI_COMM_WORLD));
    MPI_Finalize();
#endif
}
