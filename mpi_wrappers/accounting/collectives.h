/* Collective calls. Their data counts when MPI accepts the call. */
#ifndef TARRY_MPI_WRAPPERS_ACCOUNTING_COLLECTIVES_H
#define TARRY_MPI_WRAPPERS_ACCOUNTING_COLLECTIVES_H

#include "mpi_wrappers/accounting/requests.h"
#include "mpi_wrappers/accounting/volumes.h"

static inline void collective_await(struct mpi_call *call, uint32_t communicator_id)
{
    if (call_is_measured(call))
        route_await(&(struct route){.peer = PEER_ANY, .tag = WAIT_ANY, .communicator_id = communicator_id},
                    WAIT_COLLECTIVE);
}

static inline struct communicator *collective_begin(struct mpi_call *call, MPI_Comm comm)
{
    struct communicator *group = communicator_of(comm);
    collective_await(call, (uint32_t)group->id);
    return group;
}

/* `root` is as the program gave it, or MPI_PROC_NULL. `event` ends the name of TAU's event. */
void collective_end(struct mpi_call *call, struct communicator *group, int root, const struct volume *volume,
                    const char *event);
void collective_posted(struct mpi_call *call, struct communicator *group, int root,
                       const struct volume *volume, const char *event, MPI_Request handle);
void collective_prepared(struct mpi_call *call, struct communicator *group, const struct volume *volume,
                         const char *event, MPI_Request handle);
void collective_restarted(struct mpi_call *call, const struct prepared_collective *collective);
void collective_freed(struct prepared_collective *collective);

#endif
