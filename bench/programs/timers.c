/* The costs of timers and events through TAU's macros; builds as C and as C++. */
#include "measure.h"

#include <TAU.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

enum { ORDER = 1 << 16 };

static void *timers[100000];
static void *order[ORDER];

static void one_timer(long count)
{
    for (long i = 0; i < count; i++) {
#ifdef __cplusplus
        TAU_PROFILE("one", "", TAU_USER);
#else
        TAU_PROFILE_TIMER(timer, "one", "", TAU_USER);
        TAU_PROFILE_START(timer);
        TAU_PROFILE_STOP(timer);
#endif
    }
}

static void native_scope(long count)
{
    for (long i = 0; i < count; i++) {
        TARRY_SCOPE("scope");
    }
}

static void random_timers(long count)
{
    static long next;
    for (long i = next; i < next + count; i++) {
        void *timer = order[i % ORDER];
        TAU_PROFILER_START(timer);
        TAU_PROFILER_STOP(timer);
    }
    next += count;
}

static void measure_random(const char *name, int timer_count)
{
    char text[32];
    for (int i = 0; i < timer_count; i++) {
        snprintf(text, sizeof text, "timer %d of %d", i, timer_count);
        TAU_PROFILER_CREATE(timers[i], text, "", TAU_USER);
    }
    for (int i = 0; i < ORDER; i++)
        order[i] = timers[random() % timer_count];
    random_timers(ORDER);
    measure(name, random_timers, NULL, 20000);
}

static void empty_loop(long count)
{
    for (long i = 0; i < count; i++)
        __asm__ volatile("" : : : "memory");
}

static void disabled_timer(long count)
{
    for (long i = 0; i < count; i++) {
        TAU_PROFILE_TIMER(timer, "disabled", "", TAU_IO);
        TAU_PROFILE_START(timer);
        __asm__ volatile("" : : : "memory");
        TAU_PROFILE_STOP(timer);
    }
}

static void user_event(long count)
{
    TAU_REGISTER_EVENT(event, "event");
    for (long i = 0; i < count; i++) {
        TAU_EVENT(event, (double)(i * 37 % 1024));
    }
}

static void event_by_name(long count)
{
    for (long i = 0; i < count; i++)
        TAU_TRIGGER_EVENT("named event", (double)(i * 37 % 1024));
}

static void *on_each_core(void *unused)
{
    measure("timer, on every core at once", one_timer, NULL, 50000);
    return unused;
}

int main(void)
{
    measure("timer", one_timer, NULL, 20000);
    measure("timer, TARRY_SCOPE", native_scope, NULL, 20000);
    measure_random("1,000 timers in random order", 1000);
    measure_random("10,000 timers in random order", 10000);
    measure_random("100,000 timers in random order", 100000);
    measure("user event", user_event, NULL, 20000);
    measure("user event by name", event_by_name, NULL, 20000);
    TAU_DISABLE_GROUP(TAU_IO);
    measure("timer in a disabled group", disabled_timer, empty_loop, 20000);

    pthread_t threads[256];
    long cores = sysconf(_SC_NPROCESSORS_ONLN) < 256 ? sysconf(_SC_NPROCESSORS_ONLN) : 256;
    for (long i = 0; i < cores; i++)
        pthread_create(&threads[i], NULL, on_each_core, NULL);
    for (long i = 0; i < cores; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
