/* Where a point-to-point message goes, or comes from. */
#ifndef TARRY_MPI_WRAPPERS_ROUTES_H
#define TARRY_MPI_WRAPPERS_ROUTES_H

#include "mpi_wrappers/communicators.h"

struct route {
    int32_t peer; /* world rank, PEER_OUTSIDE_WORLD, PEER_ANY or PEER_NONE */
    int32_t tag;  /* or WAIT_ANY */
    uint32_t communicator_id, communicator_number;
    struct communicator *held; /* if the source's world rank can only be found later */
};

static inline struct route route_in(struct communicator *communicator, int peer, int tag)
{
    return (struct route){.peer = communicator_world_rank(communicator, peer),
                          .tag = tag,
                          .communicator_id = (uint32_t)communicator->id,
                          .communicator_number = communicator->number};
}

/* route_release ends it. */
static inline struct route route_from(MPI_Comm comm, int peer, int tag)
{
    struct communicator *communicator = communicator_of(comm);
    struct route route = route_in(communicator, peer, tag == MPI_ANY_TAG ? WAIT_ANY : tag);
    if (peer == MPI_ANY_SOURCE && communicator->size) {
        route.peer = PEER_ANY;
        if (!communicator->is_like_world)
            communicator_hold(route.held = communicator);
    }
    return route;
}

static inline void route_release(struct route *route)
{
    if (unlikely(route->held))
        communicator_release(route->held);
    route->held = NULL;
}

/* The route that a message has taken. */
static inline struct route route_taken(const struct route *asked, const MPI_Status *status)
{
    struct route route = *asked;
    if (route.peer == PEER_ANY && status->MPI_SOURCE < 0)
        route.peer = PEER_NONE;
    else if (route.peer == PEER_ANY)
        route.peer =
            route.held ? communicator_world_rank(route.held, status->MPI_SOURCE) : status->MPI_SOURCE;
    if (route.tag == WAIT_ANY)
        route.tag = status->MPI_TAG;
    route.held = NULL;
    return route;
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
