/* Computes in the processes or threads that argv[1] names. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#ifdef PROFILING_ON
#include <tarry.h>
#endif

enum { WORKERS = 2, ROUNDS = 200, SHORT_THREADS = 5000 };

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

__attribute__((noinline)) static void compute(double seconds)
{
    for (double end = cpu_seconds() + seconds; cpu_seconds() < end;)
        for (volatile int i = 0; i < 100000; i++) {
        }
}

/* The first worker leaves by _exit, and the second by `signal_number`. */
static void run_pool(int signal_number)
{
    for (int i = 0; i < WORKERS; i++) {
        if (fork() == 0) {
            compute(0.2);
            if (i)
                raise(signal_number);
            _exit(1);
        }
    }
    while (wait(NULL) > 0) {
    }
}

static void *nap(void *unused)
{
#ifdef PROFILING_ON
    TARRY_SCOPE("nap");
#endif
    usleep(100);
    return unused;
}

static void run_short_threads(void)
{
    for (int i = 0; i < SHORT_THREADS; i += WORKERS) {
        pthread_t threads[WORKERS];
        for (int t = 0; t < WORKERS; t++)
            pthread_create(&threads[t], NULL, nap, NULL);
        for (int t = 0; t < WORKERS; t++)
            pthread_join(threads[t], NULL);
    }
}

static void alternate_teams(void)
{
    for (int i = 0; i < ROUNDS; i++) {
#pragma omp parallel num_threads(i % 2 ? 2 : 4)
        usleep(5000);
    }
}

int main(int argc, char **argv)
{
    const char *how = argv[argc - 1];
    if (strcmp(how, "pool") == 0 || strcmp(how, "crashing-pool") == 0)
        run_pool(*how == 'p' ? SIGTERM : SIGSEGV);
    else if (strcmp(how, "threads") == 0)
        run_short_threads();
    else if (strcmp(how, "teams") == 0)
        alternate_teams();
    else
        compute(0.2);
    if (strcmp(how, "exec") == 0)
        execl(argv[0], argv[0], "alone", NULL);
    if (strcmp(how, "crash") == 0)
        raise(SIGSEGV);
    return strcmp(how, "fail") == 0;
}
