/* All its time goes to one stack: main, advance, solve, the inlined sweep, kernel. */
#include "../sampling/burn.h"

#ifdef PROFILING_ON
#include <tarry.h>
#else
#define TARRY_BLOCK(name)
#endif

BURNER(kernel);

static inline __attribute__((always_inline)) void sweep(void)
{
    kernel(150);
}

__attribute__((noinline)) void solve(void)
{
    sweep();
}

__attribute__((noinline)) void advance(void)
{
    TARRY_BLOCK("kernel");
    solve();
}

int main(void)
{
#pragma omp parallel num_threads(2)
    advance();
    return 0;
}
