#define _GNU_SOURCE
#include "runtime/cases.h"

#include <math.h>
#include <sched.h>
#include <setjmp.h>

static void descend(int depth)
{
    TARRY_SCOPE("descend");
    if (depth > 1)
        descend(depth - 1);
    else
        sleep_ms(20);
}

CASE(nested)
{
    double start = microseconds();
    tarry_start("outer");
    sleep_ms(20);
    descend(5);
    calls("leaf", 7);
    tarry_stop("outer");
    printf("%f\n", microseconds() - start);
}

CASE(deep)
{
    double start = microseconds();
    for (int i = 0; i < 100000; i++)
        tarry_start(i % 2 ? "odd" : "even");
    descend(3);
    for (int i = 100000; i-- > 0;)
        tarry_stop(i % 2 ? "odd" : "even");
    printf("%f\n", microseconds() - start);
}

CASE(million)
{
    char name[32];
    for (int i = 0; i < 1000000; i++) {
        snprintf(name, sizeof name, "t%d", i);
        calls(name, 1 + (i == 999999));
    }
}

CASE(any_bytes)
{
    char name[8];
    for (int byte = 0; byte < 256; byte++) {
        int length = snprintf(name, sizeof name, "%03d", byte);
        name[length] = (char)byte;
        tarry_start_n(name, 4);
        tarry_event_add(tarry_event_find_n(name, 4), byte);
        tarry_stop_n(name, 4);
        name[4] = '\0';
        tarry_metadata(name, name);
    }
    calls(NULL, 2);
    calls("a => b", 3);
}

CASE(overlap)
{
    double start = microseconds();
    for (int i = 0; i < 5; i++) {
        tarry_start("first");
        tarry_start("second");
        tarry_stop("first");
        sleep_ms(4);
        tarry_stop("second");
        tarry_stop("never");
    }
    printf("%f\n", microseconds() - start);
    sleep_ms(50);
}

static jmp_buf landing;

CASE(long_jump)
{
    double start = microseconds();
    for (volatile int i = 0; i < 300; i++) {
        tarry_start("outer");
        if (!setjmp(landing)) {
            tarry_start("abandoned");
            longjmp(landing, 1);
        }
        tarry_stop("outer");
    }
    printf("%f\n", microseconds() - start);
    sleep_ms(50);
}

CASE(groups)
{
    static const char *const names[] = {"TAU_IO",     "TAU_FIELD", "TAU_FFT",  "TAU_MESSAGE",
                                        "TAU_MESHES", "TAU_USER1", "TAU_USER", "solver"};
    tarry_read_arguments(argument_count, arguments);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        tarry_timer *timer = tarry_timer_find(names[i], "", tarry_group(names[i]), names[i], 0);
        tarry_timer_start(timer);
        tarry_timer_stop(timer);
    }
}

CASE(switched)
{
    tarry_timer *io = tarry_timer_find("io", "", tarry_group("TAU_IO"), "TAU_IO", 0);
    tarry_timer_start(io);
    tarry_groups_disable(tarry_group("TAU_IO"));
    tarry_timer_stop(io);
    CHECK(!tarry_current_timer());
    tarry_timer_start(io);
    tarry_groups_enable(tarry_group("TAU_IO"));
    tarry_timer_stop(io);
    tarry_pause();
    calls("paused", 3);
    tarry_resume();
    tarry_timer_start(io);
    tarry_timer_stop(io);
}

static void *work_on_and_on(void *unused)
{
    tarry_timer *io = tarry_timer_find("io", "", tarry_group("TAU_IO"), "TAU_IO", 0);
    for (int i = 0; i < 2000000; i++) {
        tarry_timer_start(io);
        tarry_timer_stop(io);
        CHECK(!tarry_current_timer());
    }
    __atomic_store_n((int *)unused, 1, __ATOMIC_RELAXED);
    return NULL;
}

CASE(switched_by_another_thread)
{
    pthread_t thread;
    int done = 0;
    pthread_create(&thread, NULL, work_on_and_on, &done);
    while (!__atomic_load_n(&done, __ATOMIC_RELAXED)) {
        tarry_groups_disable(tarry_group("TAU_IO"));
        tarry_groups_enable(tarry_group("TAU_IO"));
    }
    pthread_join(thread, NULL);
}

CASE(events)
{
    for (int i = 0; i < 1000; i++)
        tarry_event_add(tarry_event_find("offset"), 1e6 + (i % 2 ? 1 : -1));
    tarry_event_add(tarry_event_find("offset"), NAN);
    tarry_start("a");
    tarry_start("b");
    tarry_event_add_here(tarry_event_find("here"), 5);
    tarry_stop("b");
    tarry_event_add_here(tarry_event_find("here"), 7);
    tarry_stop("a");
}

CASE(reset)
{
    calls("before", 3);
    tarry_event_add(tarry_event_find("event"), 100);
    tarry_start("open");
    calls("child", 2);
    sleep_ms(30);
    tarry_dump("early");
    double start = microseconds();
    tarry_reset();
    tarry_event_add(tarry_event_find("event"), 1);
    calls("child", 5);
    tarry_stop("open");
    printf("%f\n", microseconds() - start);
}

CASE(frozen)
{
    tarry_start("a");
    calls("b", 1);
    tarry_freeze(1);
    calls("b", 1);
    calls("c", 3);
    tarry_stop("a");
    calls("b", 4);
}

static void *three_calls(void *unused)
{
    calls("task", 3);
    return unused;
}

CASE(many_threads)
{
    for (int i = 0; i < 1500; i++)
        run_thread(three_calls);
}

static void *bound_to_first_cpu(void *unused)
{
    cpu_set_t allowed, one;
    sched_getaffinity(0, sizeof allowed, &allowed);
    int cpu = 0;
    while (!CPU_ISSET(cpu, &allowed))
        cpu++;
    calls("task", 1);
    CPU_ZERO(&one);
    CPU_SET(cpu, &one);
    sched_setaffinity(0, sizeof one, &one);
    return unused;
}

CASE(placed)
{
    calls("main", 1);
    run_thread(bound_to_first_cpu);
    sleep_ms(1100);
}
