/* Runs one errand for each line "NAME COUNT" of its input, and repeats the line when that is done. */
#include "cases.h"

#include <pthread.h>
#include <sys/wait.h>
#include <tarry.h>

static void compute(long milliseconds)
{
    TARRY_SCOPE("compute");
    for (clock_t end = clock() + milliseconds * (CLOCKS_PER_SEC / 1000); clock() < end;)
        for (volatile int i = 0; i < 100000; i++)
            continue;
}

static void call(long count)
{
    for (long i = 0; i < count; i++) {
        TARRY_SCOPE("call");
    }
}

static void make_timers(long count)
{
    for (long i = 0; i < count; i++) {
        char name[32];
        snprintf(name, sizeof name, "new %ld", i);
        tarry_start(name);
        tarry_stop(name);
    }
}

static void *on_thread(void *unused)
{
    TARRY_SCOPE("thread");
    return unused;
}

static void make_threads(long count)
{
    for (pthread_t thread; count--;)
        CHECK(pthread_create(&thread, NULL, on_thread, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

/* A child may wait at its exit, so it says before that that it has done its work. */
static void make_children(long count)
{
    int ends[2];
    CHECK(pipe(ends) == 0);
    for (char byte = 0; count--;) {
        if (fork() == 0) {
            tarry_start("child");
            compute(20);
            tarry_stop("child");
            _exit(write(ends[1], &byte, 1) != 1);
        }
        CHECK(read(ends[0], &byte, 1) == 1);
    }
}

int main(void)
{
    static const struct {
        const char *name;
        void (*run)(long count);
    } errands[] = {{"compute ", compute},
                   {"call ", call},
                   {"timers ", make_timers},
                   {"threads ", make_threads},
                   {"children ", make_children}};
    for (char line[64]; fgets(line, sizeof line, stdin); fflush(stdout)) {
        for (size_t i = 0; i < sizeof errands / sizeof *errands; i++)
            if (strncmp(line, errands[i].name, strlen(errands[i].name)) == 0)
                errands[i].run(strtol(line + strlen(errands[i].name), NULL, 10));
        fputs(line, stdout);
    }
    for (int status; wait(&status) > 0;)
        CHECK(status == 0);
}
