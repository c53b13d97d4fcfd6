// For the compiler wrappers: overloads, a member, a macro, and inline functions of system headers.
#include <TAU.h>
#include <algorithm>
#include <vector>

namespace n
{
struct Mesh {
    size_t count(const std::vector<int> &cells, size_t limit) const
    {
        return std::min(cells.size(), limit);
    }
};
} // namespace n

static int twice(const int *value)
{
    return 2 * *value;
}

static int twice(double value)
{
    return static_cast<int>(2 * value);
}

int main(int, char **)
{
    std::vector<int> cells(3, 1);
    TAU_START("macro");
    TAU_STOP("macro");
    return twice(cells.data()) + twice(0.5) != static_cast<int>(n::Mesh().count(cells, 5));
}
