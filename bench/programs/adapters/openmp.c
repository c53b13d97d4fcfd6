/* On a team of one, where the runtime's own waiting does not hide Tarry's cost. */
#include "measure.h"

static volatile int work;

static void regions(long count)
{
    for (long i = 0; i < count; i++) {
#pragma omp parallel num_threads(1)
        work = 1;
    }
}

static void barriers(long count)
{
#pragma omp parallel num_threads(1)
    for (long i = 0; i < count; i++) {
#pragma omp barrier
    }
}

static void tasks(long count)
{
#pragma omp parallel num_threads(1)
    for (long i = 0; i < count; i++) {
#pragma omp task
        work = 1;
    }
}

static void shared_regions(long count)
{
    for (long i = 0; i < count; i++) {
#pragma omp parallel num_threads(2)
        work = 1;
    }
}

int main(int argc, char **argv)
{
    (void)argv;
    measure("region", regions, NULL, 1000);
    measure("barrier", barriers, NULL, 1000);
    measure("task", tasks, NULL, 1000);
    if (argc > 1)
        measure("region on two threads", shared_regions, NULL, 100);
    return 0;
}
