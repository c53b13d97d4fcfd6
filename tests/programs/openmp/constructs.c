/* Each kind of OpenMP construct on three threads. Prints sums that Tarry must not change. */
#include <omp.h>
#include <stdio.h>

#ifdef PROFILING_ON
#include <tarry.h>
#else
#define TARRY_SCOPE(name)
#endif

static long total;

static void add(long value)
{
    TARRY_SCOPE("add");
    __atomic_fetch_add(&total, value, __ATOMIC_RELAXED);
}

static __attribute__((noinline)) void plain(void)
{
    TARRY_SCOPE("plain");
    for (int i = 0; i < 5; i++) {
#pragma omp parallel
        {
            add(1);
#pragma omp barrier
#pragma omp critical
            add(1);
#pragma omp critical(named)
            add(1);
        }
    }
}

static __attribute__((noinline)) void loops(void)
{
    TARRY_SCOPE("loops");
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < 10; i++)
        add(i);
#pragma omp parallel for schedule(monotonic : guided)
    for (int i = 0; i < 10; i++)
        add(i);
#pragma omp parallel for schedule(runtime)
    for (int i = 0; i < 10; i++)
        add(i);
#pragma omp parallel for ordered
    for (int i = 0; i < 10; i++) {
#pragma omp ordered
        add(i);
    }
#pragma omp parallel sections
    {
#pragma omp section
        add(100);
#pragma omp section
        add(200);
    }
}

static __attribute__((noinline)) void tasks(int length)
{
    TARRY_SCOPE("tasks");
    long reduced = 0, looped = 0;
#pragma omp parallel
#pragma omp single
    {
        for (int i = 0; i < 20; i++) {
            _Alignas(64) long own[2] = {i, length};
#pragma omp task firstprivate(own)
            add(own[0] * own[1]);
        }
#pragma omp taskwait
#pragma omp taskloop num_tasks(5) reduction(+ : looped)
        for (int i = 0; i < 50; i++)
            looped += i;
        for (int i = 0; i < 10; i++) {
#pragma omp task if (i % 2)
            add(i);
        }
    }
#pragma omp parallel reduction(task, + : reduced)
    {
#pragma omp task in_reduction(+ : reduced)
        reduced += 7;
    }
    printf("%ld %ld\n", looped, reduced);
}

static __attribute__((noinline)) void nested(void)
{
    TARRY_SCOPE("nested");
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
    {
#pragma omp parallel num_threads(2)
        add(1000);
    }
}

int main(void)
{
    omp_set_dynamic(0);
    omp_set_num_threads(3);
    plain();
    loops();
    tasks(3);
    nested();
#pragma omp barrier
    printf("%ld\n", total);
    return 0;
}
