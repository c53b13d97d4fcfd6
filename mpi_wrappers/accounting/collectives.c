#include "mpi_wrappers/accounting/collectives.h"

#include "mpi_wrappers/functions.h"

struct prepared_collective {
    struct volume volume;
    image_string_id event;
};

static inline image_string_id event_of(const struct mpi_call *call, const struct volume *volume,
                                       const char *event)
{
    image_string_id *slot = &mpi_function_states[ENTRY_FUNCTION(call->entry)].event;
    return volume->has_event ? event_name(slot, "Message size for ", event) : 0;
}

static inline void count_volume(struct mpi_call *call, const struct volume *volume, image_string_id event)
{
    if (volume->moves_data)
        call_add_transfer(call, TRAFFIC_COLLECTIVE, volume->bytes);
    if (event)
        event_add(event, (double)(int64_t)volume->event_bytes);
}

static inline void count_collective(struct mpi_call *call, struct communicator *group, int root,
                                    const struct volume *volume, const char *event, uint64_t request)
{
    uint32_t instance = group->collectives++;
    if (!call_is_measured(call) || !group->size)
        return;
    count_volume(call, volume, event_of(call, volume, event));
    /* Not all members meet in a neighbourhood collective, which is what a trace's event would say. */
    if (!(mpi_functions[ENTRY_FUNCTION(call->entry)].flags & FUNCTION_NEIGHBORHOOD) && call_traces(call))
        trace_collective(group->number, instance,
                         root == MPI_ROOT ? world_communicator.rank
                                          : peer_or_any(communicator_world_rank(group, root)),
                         volume->sent, volume->received, request);
}

void collective_end(struct mpi_call *call, struct communicator *group, int root, const struct volume *volume,
                    const char *event)
{
    count_collective(call, group, root, volume, event, 0);
}

static struct request *open_request(const struct communicator *group, MPI_Request handle, bool is_persistent)
{
    struct request *request =
        request_open(&request_records, HANDLE_BITS(handle), REQUEST_COLLECTIVE, is_persistent);
    if (request)
        request->route =
            (struct route){.peer = PEER_ANY, .tag = WAIT_ANY, .communicator_id = (uint32_t)group->id};
    return request;
}

void collective_posted(struct mpi_call *call, struct communicator *group, int root,
                       const struct volume *volume, const char *event, MPI_Request handle)
{
    if (handle != mpi_library.finished_send) /* Open MPI gives that to a collective with nothing to do */
        open_request(group, handle, false);
    count_collective(call, group, root, volume, event, HANDLE_BITS(handle));
}

void collective_prepared(struct mpi_call *call, struct communicator *group, const struct volume *volume,
                         const char *event, MPI_Request handle)
{
    struct prepared_collective *collective = rts_allocate(sizeof *collective);
    struct request *request = collective ? open_request(group, handle, true) : NULL;
    if (!request) {
        request_forget(handle);
        return;
    }
    *collective = (struct prepared_collective){*volume, event_of(call, volume, event)};
    request->collective = collective;
}

/* Members may start these in any order, so a trace could not tell which belong together. */
void collective_restarted(struct mpi_call *call, const struct prepared_collective *collective)
{
    if (call_is_measured(call))
        count_volume(call, &collective->volume, collective->event);
}

void collective_freed(struct prepared_collective *collective)
{
    rts_free(collective, sizeof *collective);
}
