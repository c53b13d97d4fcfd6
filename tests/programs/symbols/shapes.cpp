// The tests find lines by the words in their comments.
#include <vector>

namespace n
{
struct A {
    int f(int);
};

__attribute__((noinline)) int A::f(int x) // method
{
    return x * 3;
}
} // namespace n

static __attribute__((noinline)) int hidden(int used, int unused) // static
{
    (void)unused;
    return used * used + 11;
}

extern "C" {
void callee(int);

inline __attribute__((always_inline)) void inlined(int x)
{
    callee(x); // inlined call
}

void outer(int x)
{
    inlined(x);
    __asm__ volatile("");
}

void grows(std::vector<int> &values)
{
    values.push_back(1); // system header
}

__attribute__((noinline)) void callee(int x)
{
    __asm__ volatile("" : : "r"(x));
}
}

int main(int argc, char **)
{
    return n::A().f(argc) + hidden(argc, 1);
}
