// Frames with clean-ups and handlers, and those of threads and OpenMP.
#include "unwind/oracle.h"

#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <thread>

struct Guard {
    ~Guard()
    {
        compare_here();
    }
};

static void containers()
{
    std::map<std::string, std::function<void()>> actions;
    actions["a name that is too long to be kept inline"] = [] { Guard guard; };
    for (const auto &action : actions)
        action.second();
}

__attribute__((noinline)) static void fail()
{
    Guard guard;
    throw std::runtime_error("as planned");
}

int main()
{
    compare_throughout(containers);
    try {
        fail();
    } catch (const std::exception &) {
        compare_here();
    }
    std::thread(compare_throughout, containers).join();
#pragma omp parallel num_threads(3)
    compare_throughout(containers);
}
