/* A call tree of about argv[1] paths, four levels deep, with names as long as C++ gives them. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <tarry.h>

enum { LEVELS = 4 };

static void descend(int level, int fan_out)
{
    for (int i = 0; level < LEVELS && i < fan_out; i++) {
        char name[96];
        snprintf(name, sizeof name, "void app::Level%d<double, 3>::step_%d(std::vector<double> const&)",
                 level, i);
        tarry_start(name);
        descend(level + 1, fan_out);
        tarry_stop(name);
    }
}

int main(int argc, char **argv)
{
    descend(0, (int)lround(pow(strtod(argv[argc - 1], NULL), 1.0 / LEVELS)));
}
