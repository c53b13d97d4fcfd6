/* Timers and an event from C, with the native API.
 *
 *     cc primes.c $(pkg-config --cflags --libs tarry) && ./a.out && tarry tree
 */
#include <stdbool.h>
#include <stdio.h>
#include <tarry.h>

enum { LIMIT = 5000000 };
static bool composite[LIMIT];

static void cross_out_multiples(long prime)
{
    TARRY_SCOPE("cross_out_multiples"); /* until the function returns */
    for (long n = prime * prime; n < LIMIT; n += prime)
        composite[n] = true;
}

static void sieve(void)
{
    TARRY_SCOPE("sieve");
    for (long n = 2; n * n < LIMIT; n++)
        if (!composite[n])
            cross_out_multiples(n);
}

int main(void)
{
    sieve();

    tarry_start("count"); /* a timer by name */
    tarry_event *gaps = tarry_event_find("gap between primes");
    long count = 1, last = 2;
    for (long n = 3; n < LIMIT; n++) {
        if (!composite[n]) {
            tarry_event_add(gaps, (double)(n - last));
            last = n;
            count++;
        }
    }
    tarry_stop("count");
    printf("%ld primes below %d\n", count, LIMIT);
}
