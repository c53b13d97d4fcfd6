/* many_timers COUNT: runs COUNT timers with names as long as C++ has them, four deep. */
#include <stdio.h>
#include <stdlib.h>
#include <tarry.h>

enum { DEPTH = 4 };

static void descend(int *next, int count, int depth)
{
    char name[128];
    snprintf(name, sizeof name, "void solver::Level<double>::sweep_%04d(Grid const&, Field&, int)",
             (*next)++);
    tarry_start(name);
    for (int child = 0; child < 3 && depth < DEPTH && *next < count; child++)
        descend(next, count, depth + 1);
    tarry_stop(name);
}

int main(int argc, char **argv)
{
    int count = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 0;
    for (int next = 1; next < count;)
        descend(&next, count, 1);
    return 0;
}
