/* Works for 100 ms in a function whose name each build chooses, and then runs a shell command. */
#include "../sampling/burn.h"

#include <stdlib.h>

#ifndef WORK
#define WORK old_work
#endif

BURNER(WORK);

int main(int argc, char **argv)
{
    WORK(100);
    return argc > 1 && system(argv[1]) != 0;
}
