/* Spins for ten spells of 100 ms, and prints the percentage of the quietest that was lost to short
 * interruptions. Longer ones are other programs' turns. */
#include <stdio.h>
#include <time.h>

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static __attribute__((noinline)) double spin(int depth)
{
    if (depth) {
        volatile double share = spin(depth - 1);
        return share;
    }
    double total = 0, lost = 0;
    for (double last = now(); total < 1e8;) {
        double gap = now() - last;
        last += gap;
        total += gap < 200e3 ? gap : 0;
        lost += gap > 500 && gap < 200e3 ? gap : 0;
    }
    return lost / total;
}

int main(void)
{
    double least = 1;
    for (int i = 0; i < 10; i++) {
        double share = spin(20);
        least = share < least ? share : least;
    }
    printf("%f\n", 100 * least);
    return 0;
}
