// Tasks whose data has a constructor, which libgomp copies with a function of the compiler's.
#include <cstdio>
#include <vector>

int main()
{
    long total = 0;
    std::vector<int> values{1, 2, 3};
#pragma omp parallel num_threads(2)
#pragma omp single
    {
#pragma omp task firstprivate(values) shared(total)
        __atomic_fetch_add(&total, values[2], __ATOMIC_RELAXED);
#pragma omp taskloop firstprivate(values) shared(total) num_tasks(4)
        for (unsigned long long i = 0; i < values.size() * 4; i++)
            __atomic_fetch_add(&total, values[i % 3] * 100, __ATOMIC_RELAXED);
    }
    std::printf("%ld\n", total);
}
