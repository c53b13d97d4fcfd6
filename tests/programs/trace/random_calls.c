/* `random_calls SEED`: three threads enter and leave timers at random, with recursion, deep stacks,
 * more timers than the short form of an enter holds, long gaps and user events. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <tarry.h>
#include <unistd.h>

enum { TIMERS = 9000, STEPS = 60000, DEEPEST = 400, THREADS = 3 };

static tarry_timer *timers[TIMERS];

static void *wander(void *argument)
{
    unsigned seed = (unsigned)(size_t)argument;
    tarry_timer *stack[DEEPEST];
    int depth = 0;
    for (int step = 0; step < STEPS; step++) {
        int dice = rand_r(&seed), goes_deeper = dice % 100 < (step / 3000 % 2 ? 40 : 60);
        if (goes_deeper && depth < DEEPEST)
            tarry_timer_start(stack[depth++] = timers[dice / 100 % 8 ? dice / 800 % 5 : dice / 800 % TIMERS]);
        else if (depth)
            tarry_timer_stop(stack[--depth]);
        if (dice % 97 == 0)
            tarry_event_add(tarry_event_find("value"), (dice % 1000 - 500) / (dice % 2 ? 1.0 : 7.0));
        if (dice % 5003 == 0 || step == STEPS / 2)
            usleep(step == STEPS / 2 ? 200000 : 100);
    }
    return NULL; /* with timers open */
}

int main(int argc, char **argv)
{
    size_t seed = strtoul(argv[argc - 1], NULL, 10) * THREADS;
    for (int i = 0; i < TIMERS; i++) {
        char name[32];
        snprintf(name, sizeof name, "timer %d", i);
        timers[i] = tarry_timer_find(name, NULL, TARRY_GROUP_USER, "TAU_USER", 0);
    }
    pthread_t threads[THREADS];
    for (int i = 1; i < THREADS; i++)
        pthread_create(&threads[i], NULL, wander, (void *)(seed + i));
    wander((void *)seed);
    for (int i = 1; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}
