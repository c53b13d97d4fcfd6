/* Counts its own work in two of PAPI's software-defined events. */
#include "runtime/cases.h"

#include <sde_lib.h>

static __thread long long apples, pears;

static long long read_apples(void *unused)
{
    (void)unused;
    return apples;
}

static long long read_pears(void *unused)
{
    (void)unused;
    return pears;
}

static void *harvest(void *unused)
{
    tarry_start("outer");
    apples += 100;
    for (int i = 0; i < 3; i++) {
        tarry_start("inner");
        apples += 7;
        pears += 1;
        tarry_stop("inner");
    }
    tarry_dump("dump");
    pears += 1000;
    tarry_stop("outer");
    return unused;
}

CASE(orchard)
{
    if (argument_count > 2)
        calls("before the counters exist", 1);
    papi_handle_t library = papi_sde_init("ORCHARD");
    papi_sde_register_counter_cb(library, "APPLES", PAPI_SDE_RO | PAPI_SDE_DELTA, PAPI_SDE_long_long,
                                 read_apples, NULL);
    papi_sde_register_counter_cb(library, "PEARS", PAPI_SDE_RO | PAPI_SDE_DELTA, PAPI_SDE_long_long,
                                 read_pears, NULL);
    harvest(NULL);
    run_thread(harvest);
}

CASE(million_additions)
{
    TARRY_SCOPE("additions");
    for (volatile int i = 0; i < 1000000; i++)
        continue;
}
