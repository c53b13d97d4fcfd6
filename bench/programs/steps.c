/* steps PERCENT: a few dozen milliseconds in nine timers. "force" takes a quarter of the time, and does
 * PERCENT more work than usual. With -DWITH_MPI each step ends in a reduction. */
#include <stdlib.h>
#include <tarry.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

enum { STEPS = 10, UNIT = 25000 };

static double work(const char *name, long rounds, double value)
{
    tarry_start(name);
    for (long i = 0; i < rounds; i++)
        value = 1 / (1 + value);
    tarry_stop(name);
    return value;
}

int main(int argc, char **argv)
{
    static const char *const others[] = {"pack", "unpack", "sort", "bin", "integrate", "thermostat"};
    long percent = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    double value = argc;
#ifdef WITH_MPI
    MPI_Init(&argc, &argv);
#endif
    for (int step = 0; step < STEPS; step++) {
        TARRY_SCOPE("step");
        value = work("force", 4L * UNIT * (100 + percent) / 100, value);
        value = work("neighbours", 6L * UNIT, value);
        for (int i = 0; i < 6; i++)
            value = work(others[i], UNIT, value);
#ifdef WITH_MPI
        MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
#endif
    }
#ifdef WITH_MPI
    MPI_Finalize();
#endif
    return value < 0;
}
