#define _GNU_SOURCE
#include "measure.h"

#include <dlfcn.h>

static void (*start)(void *), (*stop)(void *), (*start_string)(const char *), (*stop_current)(void);
static void *timer;

static void by_handle(long count)
{
    for (long i = 0; i < count; i++) {
        start(timer);
        stop(timer);
    }
}

static void by_name(long count)
{
    for (long i = 0; i < count; i++) {
        start_string("BP5Writer::EndStep");
        stop_current();
    }
}

int main(void)
{
    start = dlsym(RTLD_DEFAULT, "ps_tool_timer_start");
    stop = dlsym(RTLD_DEFAULT, "ps_tool_timer_stop");
    start_string = dlsym(RTLD_DEFAULT, "ps_tool_start_string");
    stop_current = dlsym(RTLD_DEFAULT, "ps_tool_stop_current");
    timer = ((void *(*)(const char *))dlsym(RTLD_DEFAULT, "ps_tool_timer_create"))("timer");
    measure("timer", by_handle, NULL, 10000);
    measure("timer by name", by_name, NULL, 10000);
    return 0;
}
