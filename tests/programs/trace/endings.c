/* `endings CALLS DEPTH HOW`: makes CALLS calls of "step" beneath DEPTH open timers, then ends as told. */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <tarry.h>
#include <unistd.h>

static void *steps(void *count)
{
    for (long i = 0; i < (long)count; i++) {
        TARRY_SCOPE("step");
    }
    return NULL;
}

static void *spin(void *started)
{
    for (;;) {
        steps((void *)1000);
        __atomic_store_n((int *)started, 1, __ATOMIC_RELEASE);
    }
}

static void on_alarm(int signal)
{
    TARRY_SCOPE("handler");
    tarry_argument_int("signal", signal);
}

int main(int argc, char **argv)
{
    const char *how = argv[argc - 1];
    long calls = atol(argv[1]), depth = atol(argv[2]);
    for (long i = 0; i < depth; i++)
        tarry_start("outer");
    if (strcmp(how, "signals") == 0) {
        sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm, .sa_flags = SA_RESTART}, NULL);
        setitimer(ITIMER_REAL, &(struct itimerval){{0, 50}, {0, 50}}, NULL);
        for (long i = 0; i < calls; i++)
            tarry_argument_int64("i", i);
    }
    errno = EDOM;
    steps((void *)calls);
    printf("errno %s\n", errno == EDOM ? "kept" : "changed");
    fflush(stdout);

    pthread_t thread;
    static int started;
    if (strcmp(how, "kill") == 0) {
        raise(SIGKILL);
    } else if (strcmp(how, "abort") == 0) {
        abort();
    } else if (strcmp(how, "fork") == 0) {
        if (fork() == 0)
            steps((void *)(2 * calls));
        else
            wait(NULL);
    } else if (strcmp(how, "threads") == 0) {
        for (int i = 0; i < 500; i++) {
            pthread_create(&thread, NULL, steps, (void *)3);
            pthread_join(thread, NULL);
        }
    } else if (strcmp(how, "outlive") == 0) {
        pthread_create(&thread, NULL, spin, &started);
        while (!__atomic_load_n(&started, __ATOMIC_ACQUIRE))
            usleep(100);
    } else if (strcmp(how, "unwind") == 0) {
        for (long i = 0; i < depth; i++)
            tarry_stop("outer");
        tarry_start("after");
    }
}
