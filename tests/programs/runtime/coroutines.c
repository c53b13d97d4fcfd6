/* Two coroutines take turns, and each yields in the middle of its steps. Prints the microseconds that the
 * steps of each slept. With an argument, they switch where Tarry cannot see it. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <tarry/regions.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define UNTIMED __attribute__((no_instrument_function))

static ucontext_t scheduler, tasks[2];
static char stacks[2][1 << 17];
static __typeof__(&swapcontext) swap = swapcontext;
static double slept[2];

UNTIMED static double microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

UNTIMED static void nap_twice(int task, unsigned length)
{
    for (int half = 0; half < 2; half++) {
        double start = microseconds();
        usleep(length);
        slept[task] += microseconds() - start;
        if (!half)
            swap(&tasks[task], &scheduler);
    }
}

static void slow_step(void)
{
    nap_twice(0, 20000);
}

static void fast_step(void)
{
#ifdef WITH_REGION
    TARRY_FUNCTION();
#endif
    nap_twice(1, 100);
}

static void slow(void)
{
    for (int i = 0; i < 10; i++)
        slow_step();
}

static void fast(void)
{
    for (int i = 0; i < 10; i++)
        fast_step();
}

int main(int argc, char **argv)
{
    (void)argv;
    if (argc > 1)
        swap = dlsym(dlopen("libc.so.6", RTLD_LAZY), "swapcontext");
    for (int i = 0; i < 2; i++) {
        getcontext(&tasks[i]);
        tasks[i].uc_stack = (stack_t){.ss_sp = stacks[i], .ss_size = sizeof stacks[i]};
        tasks[i].uc_link = &scheduler;
        makecontext(&tasks[i], i ? fast : slow, 0);
    }
    for (int turn = 0; turn < 22; turn++)
        swap(&scheduler, &tasks[turn % 2]);
    printf("%f %f\n", slept[0], slept[1]);
}
