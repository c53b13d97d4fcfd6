/* For a window from 1 s to 2 s. Each time is counted from the start of main, which is after the process's. */
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <tarry.h>
#include <time.h>

static struct timespec start;

static void sleep_until(long milliseconds)
{
    long nanoseconds = start.tv_nsec + milliseconds * 1000000;
    struct timespec end = {start.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, NULL))
        continue;
}

static void work_until(const char *name, long milliseconds)
{
    tarry_start(name);
    sleep_until(milliseconds);
    tarry_stop(name);
}

static void steps(const char *name)
{
    for (int i = 0; i < 30000; i++) {
        tarry_start(name);
        tarry_stop(name);
    }
    tarry_event_add(tarry_event_find(name), 1);
}

static void *run_thread(void *name)
{
    work_until(name, strcmp(name, "sleeper") == 0 ? 2100 : 0);
    return NULL;
}

static pthread_t spawn(char *name)
{
    pthread_t thread;
    pthread_create(&thread, NULL, run_thread, name);
    return thread;
}

int main(int argc, char **argv)
{
    (void)argv;
    tarry_start("outer");
    clock_gettime(CLOCK_MONOTONIC, &start);
    pthread_t sleeper = spawn("sleeper");
    pthread_join(spawn("early thread"), NULL);
    steps("before");
    work_until("across the start", 1100);
    steps("inside");
    pthread_join(spawn("inner thread"), NULL);
    tarry_start("across the end");
    pthread_join(sleeper, NULL);
    if (argc > 1)
        raise(SIGKILL);
    tarry_stop("across the end");
    steps("after");
    pthread_join(spawn("late thread"), NULL);
    tarry_stop("outer");
}
