/* Built under several names, with all its code at the same offsets. */
__attribute__((noinline)) static int NAME(void)
{
#pragma omp parallel num_threads(1)
    __asm__ volatile("");
#ifdef STEPS
    for (volatile int i = 0; i < STEPS; i++)
        continue;
#endif
    return 1;
}

int kernel(void)
{
    return NAME();
}
