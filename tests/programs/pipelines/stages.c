#include "cases.h"

#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <tarry.h>
#include <unistd.h>

static tarry_stage *stage(const char *name, size_t ring)
{
    return tarry_stage_find(tarry_pipeline_find("p", ring), name);
}

static void pass(tarry_stage *through, uint64_t frame)
{
    tarry_stage_begin(through, frame, TARRY_NO_DEVICE);
    tarry_stage_end(through, frame);
}

CASE(ring)
{
    for (uint64_t frame = 0; frame < 100; frame++) {
        pass(stage("first", 8), frame);
        if (frame % 10 == 5)
            pass(stage("rare", 8), frame);
        tarry_stage_begin(stage("last", 8), frame, tarry_device_find("DSP", (int)(frame % 2)));
        tarry_stage_end(stage("last", 8), frame);
    }
    tarry_stage_reset(stage("last", 8), 97);
    tarry_stage_reset(stage("last", 8), 3);
    tarry_stage_end(stage("rare", 8), 99);
    tarry_stage_end(stage("rare", 8), 95);
}

CASE(given_up)
{
    tarry_stage_begin(stage("only", 0), 0, TARRY_NO_DEVICE);
    pass(stage("only", 0), 1);
}

CASE(strided)
{
    for (uint64_t i = 0; i < 100; i++)
        pass(stage("only", 16), UINT64_MAX - 16 * i);
}

static void *end_all(void *through)
{
    for (uint64_t frame = 0; frame < 4; frame++)
        tarry_stage_end(through, frame);
    return NULL;
}

/* "wide" holds four frames at once, all inside the time that "narrow" takes. */
CASE(overlapped)
{
    tarry_stage *wide = stage("wide", 0), *narrow = stage("narrow", 0);
    tarry_stage_begin(narrow, 9, TARRY_NO_DEVICE);
    for (uint64_t frame = 0; frame < 4; frame++)
        tarry_stage_begin(wide, frame, tarry_device_find("EVE", (int)frame));
    sleep_ms(30);
    pthread_t thread;
    pthread_create(&thread, NULL, end_all, wide);
    pthread_join(thread, NULL);
    tarry_stage_end(narrow, 9);
}

CASE(killed)
{
    for (uint64_t frame = 0; frame < 5; frame++)
        pass(stage("first", 0), frame);
    for (uint64_t frame = 0; frame < 3; frame++)
        pass(stage("second", 0), frame);
    tarry_stage_begin(stage("second", 0), 3, TARRY_NO_DEVICE);
    raise(SIGKILL);
}

CASE(endless)
{
    tarry_stage *only = stage("only", 5);
    tarry_device devices[] = {tarry_device_find("even", 0), tarry_device_find("odd", 1)};
    for (uint64_t frame = 0;; frame++) {
        tarry_stage_begin(only, frame, devices[frame % 2]);
        tarry_stage_end(only, frame);
        if (frame == 10)
            CHECK(write(STDOUT_FILENO, "\n", 1) == 1);
    }
}

CASE(forked)
{
    tarry_stage *only = stage("only", 0);
    pass(only, 0);
    pid_t child = fork();
    int status;
    if (child)
        CHECK(wait(&status) == child && status == 0);
    pass(only, child ? 1 : 0);
}

CASE(limits)
{
    pass(NULL, 0);
    tarry_stage_reset(NULL, 0);
    CHECK(!tarry_stage_find(NULL, "none"));
    pass(stage("=1+1 \033[2J", SIZE_MAX), 0);
}

int main(int argc, char **argv)
{
    return run_case(argc, argv);
}
