/* Where a point-to-point message goes, or comes from. */
#ifndef TARRY_MPI_WRAPPERS_ACCOUNTING_ROUTES_H
#define TARRY_MPI_WRAPPERS_ACCOUNTING_ROUTES_H

#include "mpi_wrappers/accounting/communicators.h"

struct route {
    int32_t peer; /* world rank, PEER_OUTSIDE_WORLD, PEER_ANY or PEER_NONE */
    int32_t tag;  /* or WAIT_ANY */
    uint32_t communicator_id, communicator_number;
    struct communicator *held; /* if the source's world rank can only be found later */
};

/* Routes are filled in place: a copy of fields that have just been stored would stall. */
static inline void route_to(struct route *route, struct communicator *communicator, int peer, int tag)
{
    route->peer = communicator_world_rank(communicator, peer);
    route->tag = tag;
    route->communicator_id = (uint32_t)communicator->id;
    route->communicator_number = communicator->number;
    route->held = NULL;
}

/* route_release ends it. */
static inline void route_from(struct route *route, struct communicator *communicator, int peer, int tag)
{
    route_to(route, communicator, peer, tag == MPI_ANY_TAG ? WAIT_ANY : tag);
    if (peer == MPI_ANY_SOURCE && communicator->size) {
        route->peer = PEER_ANY;
        if (!communicator->is_like_world)
            communicator_hold(route->held = communicator);
    }
}

static inline void route_release(struct route *route)
{
    if (unlikely(route->held))
        communicator_release(route->held);
    route->held = NULL;
}

/* The world rank from which a message has come. */
static inline int32_t route_source(const struct route *asked, const MPI_Status *status)
{
    if (asked->peer != PEER_ANY)
        return asked->peer;
    if (asked->held)
        return communicator_world_rank(asked->held, status->MPI_SOURCE);
    return status->MPI_SOURCE < 0 ? PEER_NONE : status->MPI_SOURCE;
}

/* The route that a message has taken. */
static inline struct route route_taken(const struct route *asked, const MPI_Status *status)
{
    return (struct route){.peer = route_source(asked, status),
                          .tag = asked->tag == WAIT_ANY ? status->MPI_TAG : asked->tag,
                          .communicator_id = asked->communicator_id,
                          .communicator_number = asked->communicator_number};
}

static inline int32_t peer_or_any(int32_t peer)
{
    return (uint32_t)peer < PEER_OUTSIDE_WORLD ? peer : WAIT_ANY;
}

static inline void route_await(const struct route *route, enum image_wait_kind kind)
{
    struct image_wait *wait = call_wait();
    wait->peer = peer_or_any(route->peer);
    wait->tag = route->tag;
    wait->communicator = route->communicator_id;
    __atomic_store_n(&wait->kind, kind, __ATOMIC_RELEASE);
}

static inline struct trace_message route_message(const struct route *route, uint64_t bytes, uint64_t request)
{
    _Static_assert((int)WAIT_ANY == TRACE_NO_RANK && (int)WAIT_ANY == TRACE_ANY_TAG,
                   "one wildcard serves both");
    return (struct trace_message){.communicator = route->communicator_number,
                                  .peer = peer_or_any(route->peer),
                                  .tag = route->tag,
                                  .bytes = bytes,
                                  .request = request};
}

#endif
