/* Spends CPU time where unwinding is hard. The argument says where. */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <ucontext.h>

#define FRAME __attribute__((noinline, used))

FRAME void burn(void)
{
    for (clock_t end = clock() + CLOCKS_PER_SEC / 10; clock() < end;)
        for (volatile int i = 0; i < 200000; i++)
            continue;
}

FRAME void in_handler(int signal_number)
{
    (void)signal_number;
    burn();
}

FRAME void *in_thread(void *argument)
{
    burn();
    return argument;
}

FRAME void in_coroutine(void)
{
    burn();
}

/* The frame pointer and the return address are each of these in turn. */
FRAME void smashed(void)
{
    char *closed = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    volatile uintptr_t *record = __builtin_frame_address(0);
    const uintptr_t pointer = record[0], back = record[1],
                    values[][2] = {{(uintptr_t)closed, back},
                                   {(uintptr_t)record, back},
                                   {-20, back},
                                   {0, (uintptr_t)closed}};
    for (size_t i = 0; i < sizeof values / sizeof values[0]; i++) {
        record[0] = values[i][0];
        record[1] = values[i][1];
        burn();
    }
    record[0] = pointer;
    record[1] = back;
}

/* The libraries get the same addresses, but their frames differ. */
FRAME void through_libraries(char **names)
{
    for (; *names; names++) {
        void *library = dlopen(*names, RTLD_NOW);
        ((void (*)(void (*)(void)))dlsym(library, "pass_on"))(burn);
        dlclose(library);
    }
}

FRAME void outer(char **words)
{
    static char stack[1 << 18];
    static ucontext_t outside, inside;
    pthread_t thread;
    if (strcmp(*words, "handler") == 0) {
        sigaction(SIGUSR1, &(struct sigaction){.sa_handler = in_handler}, NULL);
        raise(SIGUSR1);
    } else if (strcmp(*words, "thread") == 0) {
        pthread_create(&thread, NULL, in_thread, NULL);
        pthread_join(thread, NULL);
    } else if (strcmp(*words, "coroutine") == 0) {
        getcontext(&inside);
        inside.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
        inside.uc_link = &outside;
        makecontext(&inside, in_coroutine, 0);
        swapcontext(&outside, &inside);
    } else if (strcmp(*words, "smashed") == 0) {
        smashed();
    } else {
        through_libraries(words);
    }
}

int main(int argc, char **argv)
{
    if (argc > 1)
        outer(argv + 1);
    burn();
}
