#ifndef INNER
#define INNER inner
#endif

void entry(void);

static __attribute__((noinline)) void INNER(void)
{
    __asm__ volatile("");
}

void entry(void)
{
    INNER();
}
