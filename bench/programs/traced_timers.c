/* The cost of a traced call. Each batch fills several chunks, so writing is included. */
#include "measure.h"

#include <pthread.h>
#include <tarry.h>
#include <unistd.h>

enum { BATCH = 50000, TIMERS = 1000, ORDER = 4096 };

static tarry_timer *shuffled[ORDER];

static void one_timer(long count)
{
    for (long i = 0; i < count; i++) {
        TARRY_SCOPE("one");
    }
}

static void many_timers(long count)
{
    for (long i = 0; i < count; i++) {
        tarry_timer_start(shuffled[i % ORDER]);
        tarry_timer_stop(shuffled[i % ORDER]);
    }
}

static void user_event(long count)
{
    tarry_event *event = tarry_event_find("value");
    for (long i = 0; i < count; i++)
        tarry_event_add(event, (double)(i & 1023));
}

static void *on_thread(void *unused)
{
    measure("threads", one_timer, NULL, BATCH);
    return unused;
}

int main(void)
{
    for (int i = 0; i < ORDER; i++) {
        char name[32];
        snprintf(name, sizeof name, "timer %ld", random() % TIMERS);
        shuffled[i] = tarry_timer_find(name, NULL, TARRY_GROUP_USER, "TAU_USER", 0);
    }
    measure("one", one_timer, NULL, BATCH);
    measure("many", many_timers, NULL, BATCH);
    measure("event", user_event, NULL, BATCH);
    pthread_t threads[8];
    long count = sysconf(_SC_NPROCESSORS_ONLN) < 8 ? sysconf(_SC_NPROCESSORS_ONLN) : 8;
    for (long i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, on_thread, NULL);
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}
