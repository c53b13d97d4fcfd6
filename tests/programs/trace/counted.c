/* Adds 5 to a software-defined PAPI counter in each of three calls. */
#include <sde_lib.h>
#include <tarry.h>

static long long items;

__attribute__((constructor(101))) static void publish(void)
{
    papi_sde_register_counter(papi_sde_init("test"), "items", PAPI_SDE_RO | PAPI_SDE_DELTA,
                              PAPI_SDE_long_long, &items);
}

int main(void)
{
    for (int i = 0; i < 3; i++) {
        TARRY_SCOPE("work");
        items += 5;
    }
}
