// Keeps the unwinder, the loader and malloc busy, which is where unwinding in a handler can go wrong.
#include "burn.h"

#include <dlfcn.h>
#include <stdexcept>
#include <string>
#include <thread>

static void fail(int depth)
{
    std::string text(100, 'x');
    if (depth == 0)
        throw std::runtime_error(text);
    fail(depth - 1);
}

static void work()
{
    for (int i = 0; cpu_ms() < 250; i++) {
        try {
            fail(i % 20);
        } catch (const std::exception &) {
            dlclose(dlopen("./plugin.so", RTLD_NOW));
        }
    }
}

int main()
{
    std::thread other(work);
    work();
    other.join();
}
