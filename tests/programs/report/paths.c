/* "leaf" under two parents; with an argument, also a hot timer and recursion too deep for the tree. */
#include <tarry.h>
#include <unistd.h>

static void leaf(void)
{
    TARRY_SCOPE("leaf; step 2");
    usleep(2000);
}

static void descend(int levels)
{
    TARRY_SCOPE("descend");
    if (levels > 1)
        descend(levels - 1);
    else
        leaf();
}

int main(int argc, char **argv)
{
    (void)argv;
    tarry_start("often");
    for (int i = 0; i < 30; i++)
        leaf();
    tarry_stop("often");
    tarry_start("once");
    leaf();
    tarry_stop("once");
    if (argc > 1) {
        descend(300);
        for (int i = 0; i < 3000000; i++) {
            TARRY_SCOPE("hot");
        }
    }
}
