#include "reader/tau/timers.h"

#include "format/image.h"
#include "format/mpi_calls.h"

#include <glib.h>
#include <string.h>

bool tau_row_is_path(const char *name, const char *group)
{
    return (!*group || strstr(group, "TAU_CALLPATH")) && strstr(name, PATH_ARROW);
}

bool tau_row_is_sampled(const char *group)
{
    return strstr(group, "TAU_SAMPLE") || strstr(group, "TAU_UNWIND");
}

static bool shows_again(const char *group)
{
    return strstr(group, "TAU_PARAM") || strstr(group, "TAU_CALLSITE") || tau_row_is_sampled(group);
}

bool tau_row_repeats(const char *name, const char *group)
{
    return tau_row_is_path(name, group) || shows_again(group);
}

uint32_t tau_timer_flags(const char *name, const char *group)
{
    if (shows_again(group))
        return TIMER_PARAMETER;
    uint32_t traits = mpi_call_named(name).traits;
    if (traits & CALL_TAU_SYNC ||
        (g_str_has_prefix(name, "MPI_") && (!*group || strstr(group, "MPI") || strstr(group, "TAU_MESSAGE"))))
        return TIMER_MPI | (traits & CALL_COLLECTIVE ? TIMER_COLLECTIVE : 0) |
               (traits & CALL_FILE ? TIMER_IO : 0);
    return (strstr(group, "TAU_PHASE") ? TIMER_PHASE : 0) | (strstr(group, "TAU_IO") ? TIMER_IO : 0);
}
