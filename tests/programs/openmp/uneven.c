/* Thread 1 works for 300 ms, thread 0 not at all; then the team rests for 100 ms. */
#include <omp.h>
#include <unistd.h>

void uneven(void)
{
#pragma omp parallel num_threads(2)
    {
#pragma omp barrier
        if (omp_get_thread_num() == 1)
            usleep(300000);
    }
    usleep(100000);
}

int main(void)
{
    uneven();
    return 0;
}
