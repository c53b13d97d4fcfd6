/* Frames of every shape. With an argument, also those of that library's `main`. */
#include "unwind/oracle.h"

#include <alloca.h>
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <ucontext.h>

#define FRAME __attribute__((noinline)) static
#define KEEP(value) __asm__ volatile("" : : "r"(value) : "memory")

static volatile int some = 40;

FRAME void huge(void)
{
    char room[1500000];
    KEEP(room);
    compare_here();
    KEEP(room);
}

FRAME void varying(void)
{
    char *room = alloca(some);
    KEEP(room);
    huge();
    KEEP(room);
}

FRAME void realigned(int a, int b, int c, int d, int e, int f, int g, int h)
{
    _Alignas(256) char aligned[256];
    char room[1 + abs(a + b + c + d + e + f + g + h) % 1000U];
    KEEP(aligned);
    KEEP(room);
    varying();
    KEEP(room);
}

FRAME void recurse(int depth)
{
    if (depth)
        recurse(depth - 1);
    else
        realigned(some, some, some, some, some, some, some, some);
    KEEP(depth);
}

static int by_value(const void *a, const void *b)
{
    compare_here();
    return *(const int *)a - *(const int *)b;
}

/* The first calls go through the PLT and the loader, and the clock is in the vdso. */
static void all_shapes(void)
{
    recurse(some);
    int numbers[] = {3, 1, 2};
    qsort(numbers, 3, sizeof numbers[0], by_value);
    clock_gettime(CLOCK_MONOTONIC, &(struct timespec){0});
    char text[32];
    KEEP(snprintf(text, sizeof text, "%d %g", some, some / 7.0));
}

static void *in_thread(void *argument)
{
    compare_throughout(all_shapes);
    return argument;
}

static void in_handler(int signal_number)
{
    if (signal_number == SIGUSR1)
        raise(SIGUSR2);
    else
        compare_throughout(all_shapes);
    KEEP(signal_number);
}

enum { STACK_SIZE = 4 << 20 };

static void in_coroutine(void)
{
    static ucontext_t outside, inside;
    getcontext(&inside);
    inside.uc_stack = (stack_t){.ss_sp = malloc(STACK_SIZE), .ss_size = STACK_SIZE};
    inside.uc_link = &outside;
    makecontext(&inside, all_shapes, 0);
    swapcontext(&outside, &inside);
    free(inside.uc_stack.ss_sp);
}

/* Its return address lies past its caller's end. */
__attribute__((noreturn)) FRAME void leave(void)
{
    compare_here();
    exit(0);
}

int main(int argc, char **argv)
{
    compare_throughout(all_shapes);
    pthread_t thread;
    pthread_create(&thread, NULL, in_thread, NULL);
    pthread_join(thread, NULL);
    static char alternate[STACK_SIZE];
    sigaltstack(&(stack_t){.ss_sp = alternate, .ss_size = sizeof alternate}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = in_handler}, NULL);
    sigaction(SIGUSR2, &(struct sigaction){.sa_handler = in_handler, .sa_flags = SA_ONSTACK}, NULL);
    raise(SIGUSR1);
    in_coroutine();
    if (argc > 1)
        ((int (*)(int, char **))dlsym(dlopen(argv[1], RTLD_LAZY), "main"))(1, argv);
    leave();
}
