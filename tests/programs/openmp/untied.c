/* Ten tasks, which the compiler may cut into parts at each yield. Each sleeps 2 ms after its last. */
#include <unistd.h>

int main(void)
{
#pragma omp parallel num_threads(2)
#pragma omp single
    for (int i = 0; i < 10; i++) {
#pragma omp task untied
        {
#pragma omp taskyield
#pragma omp taskyield
            usleep(2000);
        }
    }
}
