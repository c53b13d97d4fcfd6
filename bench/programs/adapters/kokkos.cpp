#if __has_include(<Kokkos_Core.hpp>) // the linters run without it
#include "measure.h"

#include <Kokkos_Core.hpp>

static const std::string label = "update positions";
static volatile int work;

static void kernels(long count)
{
    for (long i = 0; i < count; i++)
        Kokkos::parallel_for(label, 1, [](int) { work = 1; });
}

static void regions(long count)
{
    for (long i = 0; i < count; i++) {
        Kokkos::Profiling::pushRegion(label);
        Kokkos::Profiling::popRegion();
    }
}

int main(int argc, char **argv)
{
    Kokkos::ScopeGuard kokkos(argc, argv);
    measure("kernel", kernels, NULL, 5000);
    measure("region", regions, NULL, 5000);
}
#endif
