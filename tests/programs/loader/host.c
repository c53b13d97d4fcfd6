/* host ROUNDS [PLUGIN CALLS]...: in each round loads each plugin, calls its kernel and unloads it.
 * Prints the sum of the results, and how often the kernel was at another address than before. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int kernel(void) __attribute__((weak));

static void in_parallel(void)
{
#pragma omp parallel num_threads(1)
    __asm__ volatile("");
}

int main(int argc, char **argv)
{
    int sum = kernel ? kernel() : 0, moves = 0;
    uintptr_t place = 0;
    for (int round = atoi(argv[1]); round > 0; round--) {
#ifndef STATIC
        for (int i = 2; i < argc; i += 2) {
            void *plugin = dlopen(argv[i], RTLD_NOW);
            int (*own)(void) = (int (*)(void))dlsym(plugin, "kernel");
            moves += place && place != (uintptr_t)own;
            place = (uintptr_t)own;
            for (int calls = atoi(argv[i + 1]); calls > 0; calls--)
                sum += own();
            dlclose(plugin);
        }
#endif
        in_parallel();
    }
    printf("%d %d\n", sum, moves);
}
