#include "mpi_wrappers/accounting/requests.h"

struct map request_records, matched_messages;

static struct request *unclaimed_sibling(struct request *request)
{
    for (struct request *other = request->sibling; other != request; other = other->sibling)
        if (!__atomic_load_n(&other->is_claimed, __ATOMIC_ACQUIRE))
            return other;
    return NULL;
}

struct request *request_make(struct map *table, uint64_t handle, struct request *claimed)
{
    RTS_LOCKED;
    struct request *request = claimed ? unclaimed_sibling(claimed) : NULL;
    if (!request && (request = rts_allocate(sizeof *request))) {
        request->sibling = claimed ? claimed->sibling : request;
        if (claimed)
            claimed->sibling = request;
    }
    return map_set(table, handle, (uintptr_t)request) ? request : NULL;
}

void request_forget(MPI_Request handle)
{
    struct request *request = request_find(&request_records, HANDLE_BITS(handle));
    if (request && __atomic_load_n(&request->is_claimed, __ATOMIC_ACQUIRE))
        request = request_make(&request_records, HANDLE_BITS(handle), request);
    if (request)
        request_clear(request);
}
