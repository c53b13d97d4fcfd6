/* What glibc and libstdc++ do more slowly once a process has had a second thread. */
#include "measure.h"

#include <memory>

static FILE *zeros;
static std::shared_ptr<int> original = std::make_shared<int>(0);

static void read_characters(long count)
{
    for (long i = 0; i < count; i++)
        getc(zeros);
}

static void copy_pointers(long count)
{
    for (long i = 0; i < count; i++) {
        std::shared_ptr<int> copy = original;
        __asm__ volatile("" : : "r"(&copy) : "memory");
    }
}

int main()
{
    zeros = fopen("/dev/zero", "r");
    measure("getc", read_characters, nullptr, 1000000);
    measure("shared_ptr copy", copy_pointers, nullptr, 1000000);
}
