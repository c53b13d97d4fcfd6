/* Threads of an MPI job that use timers until SIGHUP, and keep their own counts in the file counts.RANK:
 * for each thread, the rounds that it has begun and those that it has finished.
 * With an argument they rest after each round. */
#include <fcntl.h>
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <tarry.h>
#include <unistd.h>

enum { THREADS = 2 };

static volatile int64_t (*counts)[2];
static atomic_int must_end, rests;

static void on_hangup(int number)
{
    must_end = number;
}

static void *work(void *argument)
{
    long thread = (long)argument;
    char name[32], fresh[32];
    snprintf(name, sizeof name, "round %ld", thread);
    for (int64_t round = 0; !must_end; round++) {
        counts[thread][0]++;
        tarry_start(name);
        snprintf(fresh, sizeof fresh, "fresh %ld", (long)(round / 512 % 3000));
        tarry_start(fresh);
        tarry_event_add(tarry_event_find(name), (double)round);
        tarry_stop(fresh);
        if (thread == 0 && round % 256 == 0)
            MPI_Barrier(MPI_COMM_SELF);
        tarry_stop(name);
        counts[thread][1]++;
        if (rests)
            usleep(500);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    int rank, provided;
    char path[32];
    rests = argc > 1;
    signal(SIGHUP, on_hangup);
    /* The launcher's could outrun the test's SIGKILL, and other threads count on while a handler saves. */
    signal(SIGTERM, SIG_IGN);
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    snprintf(path, sizeof path, "counts.%d", rank);
    int file = open(path, O_CREAT | O_RDWR | O_TRUNC, 0600);
    if (ftruncate(file, THREADS * sizeof *counts) != 0)
        return 1;
    counts = mmap(NULL, THREADS * sizeof *counts, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    printf("%d\n", getpid());
    fflush(stdout);
    pthread_t threads[THREADS];
    for (long i = 1; i < THREADS; i++)
        pthread_create(&threads[i], NULL, work, (void *)i);
    work(NULL);
    for (long i = 1; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    MPI_Finalize();
}
