#include "reader/tau/timers.h"

#include "format/image.h"

#include <glib.h>
#include <string.h>

static bool is_collective(const char *name)
{
    static const char *const operations[] = {"allgather", "allreduce", "alltoall", "barrier",
                                             "bcast",     "exscan",    "gather",   "neighbor_",
                                             "reduce",    "scan",      "scatter"};
    const char *call = name + strlen("MPI_");
    if (g_str_has_prefix(call, "Reduce_local"))
        return false;
    call += *call == 'I';
    for (size_t i = 0; i < G_N_ELEMENTS(operations); i++)
        if (g_ascii_strncasecmp(call, operations[i], strlen(operations[i])) == 0)
            return true;
    return false;
}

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
    if (g_str_has_prefix(name, "MPI Collective Sync"))
        return TIMER_MPI | TIMER_COLLECTIVE;
    if (g_str_has_prefix(name, "MPI_") && (!*group || strstr(group, "MPI") || strstr(group, "TAU_MESSAGE")))
        return TIMER_MPI | (is_collective(name) ? TIMER_COLLECTIVE : 0) |
               (g_str_has_prefix(name, "MPI_File_") ? TIMER_IO : 0);
    return (strstr(group, "TAU_PHASE") ? TIMER_PHASE : 0) | (strstr(group, "TAU_IO") ? TIMER_IO : 0);
}
