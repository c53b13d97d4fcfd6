/* TAU's user events, and the messages of a program's own transport. */
#include "profiler/tally.h"
#include "profiler/trace.h"

#include <Profile/TauFunctions.h>

void *Tau_get_userevent(const char *name)
{
    return tarry_event_find(name);
}

void Tau_get_context_userevent(void **handle, const char *name)
{
    if (!__atomic_load_n(handle, __ATOMIC_ACQUIRE))
        __atomic_store_n(handle, tarry_event_find(name), __ATOMIC_RELEASE);
}

void tarry_tau_rename_event(void **handle, const char *name)
{
    __atomic_store_n(handle, tarry_event_find(name), __ATOMIC_RELEASE);
}

void Tau_userevent(void *handle, double value)
{
    if (handle)
        tarry_event_add(handle, value);
}

void Tau_context_userevent(void *handle, double value)
{
    if (handle)
        tarry_event_add_here(handle, value);
}

void Tau_trigger_userevent(const char *name, double value)
{
    tarry_event_add(tarry_event_find(name), value);
}

void Tau_trigger_context_event(const char *name, double value)
{
    tarry_event_add_here(tarry_event_find(name), value);
}

static bool count_message(uint32_t kind, int node, int64_t bytes)
{
    if (node < 0 || bytes < 0 || !profiler_thread())
        return false;
    profiler_stat_add(profiler_stat(kind, NODE_NONE, (uint64_t)node), (double)bytes);
    return trace_is_on();
}

void Tau_trace_sendmsg(int tag, int node, int64_t bytes)
{
    if (count_message(STAT_SENT, node, bytes))
        trace_own_send(node, tag, (uint64_t)bytes);
}

void Tau_trace_recvmsg(int tag, int node, int64_t bytes)
{
    if (count_message(STAT_RECEIVED, node, bytes))
        trace_own_receive(node, tag, (uint64_t)bytes);
}

int tarry_tau_write_edf(void)
{
    return trace_write_edf();
}
