/* What a steady loop hides. Prints the microseconds or KiB for each of COUNT things:
 * growth timers|threads|thread-memory COUNT. */
#include "measure.h"

#include <pthread.h>
#include <string.h>
#include <tarry.h>

enum { THREAD_TIMERS = 1000, THREADS = 64 };

static tarry_timer *timers[THREAD_TIMERS];
static long timers_to_use;
static pthread_barrier_t barrier;

static double resident_kib(void)
{
    char line[128];
    double kib = 0;
    FILE *file = fopen("/proc/self/smaps_rollup", "r");
    while (fgets(line, sizeof line, file))
        if (strncmp(line, "Rss:", 4) == 0)
            kib = strtod(line + 4, NULL);
    fclose(file);
    return kib;
}

static void first_calls(long count)
{
    for (long i = 0; i < count; i++) {
        char name[32];
        snprintf(name, sizeof name, "timer %ld", i);
        tarry_start(name);
        tarry_stop(name);
    }
}

static void *use_timers(void *unused)
{
    for (long i = 0; i < timers_to_use; i++) {
        tarry_timer_start(timers[i]);
        tarry_timer_stop(timers[i]);
    }
    return unused;
}

static void short_threads(long count)
{
    for (pthread_t thread; count--; pthread_join(thread, NULL))
        pthread_create(&thread, NULL, use_timers, NULL);
}

static void *use_timers_on_cue(void *unused)
{
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    use_timers(unused);
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    return unused;
}

static double thread_kib(void)
{
    pthread_t threads[THREADS];
    pthread_barrier_init(&barrier, NULL, THREADS + 1);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, use_timers_on_cue, NULL);
    pthread_barrier_wait(&barrier);
    double before = resident_kib();
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    double after = resident_kib();
    pthread_barrier_wait(&barrier);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return (after - before) / THREADS;
}

int main(int argc, char **argv)
{
    long count = strtol(argv[argc - 1], NULL, 10);
    for (int i = 0; i < THREAD_TIMERS; i++) {
        char name[32];
        snprintf(name, sizeof name, "shared %d", i);
        timers[i] = tarry_timer_find(name, "", TARRY_GROUP_USER, "TAU_USER", 0);
    }
    timers_to_use = strcmp(argv[1], "threads") == 0 ? 3 : count;
    if (strcmp(argv[1], "thread-memory") == 0)
        printf("%f\n", thread_kib());
    else
        printf("%f\n",
               nanoseconds_each(strcmp(argv[1], "threads") == 0 ? short_threads : first_calls, count) / 1e3);
    return 0;
}
