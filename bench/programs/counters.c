/* A timer with the PAPI event in TAU_METRICS, beside two bare reads of that event on another thread. */
#include "measure.h"

#include <papi.h>
#include <pthread.h>
#include <sde_lib.h>
#include <tarry.h>

static int event_set = PAPI_NULL;
static long long software_counter;

static void timer(long count)
{
    for (long i = 0; i < count; i++) {
        TARRY_SCOPE("timer");
    }
}

static void two_reads(long count)
{
    long long value;
    for (long i = 0; i < 2 * count; i++)
        PAPI_read(event_set, &value);
}

static void *measure_reads(void *event)
{
    if (PAPI_register_thread() != PAPI_OK || PAPI_create_eventset(&event_set) != PAPI_OK ||
        PAPI_add_named_event(event_set, event) != PAPI_OK || PAPI_start(event_set) != PAPI_OK)
        exit(1);
    measure("two reads", two_reads, NULL, 2000);
    return NULL;
}

int main(int argc, char **argv)
{
    papi_sde_register_counter(papi_sde_init("BENCH"), "COUNT", PAPI_SDE_RO | PAPI_SDE_DELTA,
                              PAPI_SDE_long_long, &software_counter);
    measure("timer", timer, NULL, 2000);
    pthread_t thread;
    return pthread_create(&thread, NULL, measure_reads, argv[argc - 1]) || pthread_join(thread, NULL);
}
