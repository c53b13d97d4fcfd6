/* Built with -finstrument-functions, or without to time itself. */
#define _GNU_SOURCE
#include "runtime/cases.h"

#include <dlfcn.h>
#include <setjmp.h>

#define FUNCTION static __attribute__((noinline))

HELPER inline __attribute__((always_inline)) void spin(long steps)
{
    static volatile double seed = 1;
    double x = seed;
    for (long i = 0; i < steps; i++)
        x = x * 0.999 + 0.001;
    seed = x;
}

FUNCTION void light(void)
{
    spin(100);
}

FUNCTION void heavy(void)
{
    spin(300);
}

/* The same few hundred nanoseconds again and again, which a regular ticker could beat against. */
FUNCTION void periodic_work(long rounds)
{
    for (long i = 0; i < rounds; i++) {
        light();
        heavy();
    }
}

CASE(periodic)
{
    periodic_work(1000000);
}

FUNCTION void moody(int is_slow)
{
    if (is_slow)
        sleep_ms(2);
}

CASE(turns_slow)
{
    for (double end = microseconds() + 1e5; microseconds() < end;)
        for (int i = 0; i < 200000; i++)
            moody(0);
    double start = microseconds();
    for (int i = 0; i < 100; i++)
        moody(1);
    printf("%f\n", microseconds() - start);
}

CASE(by_hand)
{
    for (int i = 0; i < 20; i++) {
        calls("by hand", 100000);
        sleep_ms(2);
    }
}

FUNCTION void begin_phase(void)
{
    tarry_start("phase");
}

FUNCTION void end_phase(void)
{
    tarry_stop("phase");
}

static jmp_buf landing;

FUNCTION void jump(void)
{
    longjmp(landing, 1);
}

FUNCTION void catch_jump(void)
{
    if (!setjmp(landing))
        jump();
}

CASE(wrapped_timer)
{
    begin_phase();
    light();
    sleep_ms(20);
    end_phase();
    for (int i = 0; i < 200; i++)
        catch_jump();
}

CASE(libraries)
{
    for (int i = 2; i < argument_count; i++) {
        void *library = dlopen(arguments[i], RTLD_NOW);
        CHECK(library);
        ((void (*)(void))dlsym(library, "entry"))();
        dlclose(library);
    }
}
