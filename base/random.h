#ifndef TARRY_BASE_RANDOM_H
#define TARRY_BASE_RANDOM_H

#include <stdint.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* For names that must not repeat. Never 0, and safe in a signal handler. */
static inline uint64_t random_number(void)
{
    uint64_t number;
    struct timespec now;
    if (syscall(SYS_getrandom, &number, sizeof number, GRND_NONBLOCK) == sizeof number)
        return number | !number;
    clock_gettime(CLOCK_REALTIME, &now);
    return ((uint64_t)now.tv_sec << 30 ^ (uint64_t)now.tv_nsec ^ (uint64_t)getpid() << 40) *
               0x9e3779b97f4a7c15U |
           1;
}

#endif
