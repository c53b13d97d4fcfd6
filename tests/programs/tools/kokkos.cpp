#if __has_include(<Kokkos_Core.hpp>) // the linters run without it
#include <Kokkos_Core.hpp>
#include <cstdio>

namespace physics
{
struct Heat {
};
struct Smooth {
    void operator()(int) const
    {
    }
    void operator()(Heat, int) const
    {
    }
};
} // namespace physics

int main(int argc, char **argv)
{
    Kokkos::ScopeGuard kokkos(argc, argv);
    Kokkos::View<double *> first("first", 1000), second("second", 1000);
    uint32_t section;
    Kokkos::Profiling::createProfileSection("overlapping", &section);
    Kokkos::Profiling::pushRegion("step");
    Kokkos::Profiling::startSection(section);
    for (int i = 0; i < 3; i++)
        Kokkos::parallel_for("fill", 1000, [=](int j) { first(j) = j; });
    Kokkos::parallel_for(10, physics::Smooth());
    Kokkos::parallel_for(Kokkos::RangePolicy<physics::Heat>(0, 10), physics::Smooth());
    Kokkos::deep_copy(second, first);
    Kokkos::Profiling::markEvent("copied");
    Kokkos::Profiling::popRegion();
    double sum = 0;
    Kokkos::parallel_reduce(
        "sum", 1000, [=](int j, double &part) { part += second(j); }, sum);
    Kokkos::parallel_scan("prefix", 10, [](int j, long &part, bool) { part += j; });
    Kokkos::Profiling::stopSection(section);
    Kokkos::Profiling::destroyProfileSection(section);
    std::printf("%g\n", sum);
}
#endif
