// TAU's macros from C++: scoped timers, and one timer for each instance of a template.
//
//     c++ -DPROFILING_ON sort.cpp $(pkg-config --cflags --libs tarry) && ./a.out && pprof
#include <TAU.h>
#include <algorithm>
#include <iostream>
#include <random>
#include <vector>

template <typename T> std::vector<T> shuffled(int count)
{
    TAU_PROFILE("shuffled", CT(T()), TAU_USER);
    std::vector<T> values(count);
    for (int i = 0; i < count; i++)
        values[i] = static_cast<T>(i);
    std::shuffle(values.begin(), values.end(), std::mt19937());
    return values;
}

template <typename T> T median(std::vector<T> values)
{
    TAU_PROFILE("median", CT(T()), TAU_USER);
    std::sort(values.begin(), values.end());
    return values[values.size() / 2];
}

int main(int argc, char **argv)
{
    TAU_PROFILE("main", "int (int, char **)", TAU_DEFAULT);
    TAU_PROFILE_INIT(argc, argv);
    TAU_PROFILE_SET_NODE(0);
    std::cout << "medians: " << median(shuffled<int>(500001)) << ", " << median(shuffled<double>(100001))
              << '\n';
}
