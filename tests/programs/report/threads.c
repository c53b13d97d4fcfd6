/* Four threads, of OpenMP or of POSIX (argv[1]), with the fault that argv[2] names. */
#include <omp.h>
#include <pthread.h>
#include <stdint.h>
#include <string.h>
#include <tarry.h>
#include <unistd.h>

enum { THREADS = 4, UNIT = 100000 };
static const char *fault;

static void *work(void *number)
{
    TARRY_SCOPE("work");
    usleep(strcmp(fault, "imbalance") == 0 && (intptr_t)number != 2 ? UNIT : 4 * UNIT);
    return NULL;
}

static void run_team(const char *kind)
{
    TARRY_SCOPE("team");
    if (strcmp(kind, "openmp") == 0) {
#pragma omp parallel num_threads(THREADS)
        work((void *)(intptr_t)omp_get_thread_num());
        return;
    }
    pthread_t threads[THREADS];
    for (intptr_t i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, work, (void *)i);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

int main(int argc, char **argv)
{
    fault = argv[argc - 1];
    if (strcmp(fault, "serial") == 0) {
        TARRY_SCOPE("mesh");
        usleep(4 * UNIT);
    }
    run_team(argv[1]);
}
