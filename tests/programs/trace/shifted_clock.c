/* Preloaded: on host nodeN real time is N times 0.2 seconds ahead. A time namespace cannot do that. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

int clock_gettime(clockid_t clock, struct timespec *time)
{
    static int (*real)(clockid_t, struct timespec *);
    if (!real)
        real = (int (*)(clockid_t, struct timespec *))dlsym(RTLD_NEXT, "clock_gettime");
    int result = real(clock, time);
    char host[64] = "";
    if (clock == CLOCK_REALTIME && gethostname(host, sizeof host) == 0) {
        long nanoseconds = time->tv_nsec + 200000000L * atoi(host + 4);
        time->tv_sec += nanoseconds / 1000000000;
        time->tv_nsec = nanoseconds % 1000000000;
    }
    return result;
}
