/* added SECONDS: gives the timer "f" exactly that time, without taking it. */
#include <stdlib.h>
#include <tarry.h>

int main(int argc, char **argv)
{
    double time = argc > 1 ? strtod(argv[1], NULL) * 1e6 : 0;
    tarry_timer_add(tarry_timer_find("f", "", TARRY_GROUP_USER, "TAU_USER", 0),
                    &(struct tarry_totals){.calls = 1, .inclusive = time, .exclusive = time});
    return 0;
}
