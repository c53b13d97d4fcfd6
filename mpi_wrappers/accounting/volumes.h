/* The bytes that one rank gives to and gets from a collective call. Only the arguments that MPI
 * uses on that rank are looked at. */
#ifndef TARRY_MPI_WRAPPERS_ACCOUNTING_VOLUMES_H
#define TARRY_MPI_WRAPPERS_ACCOUNTING_VOLUMES_H

#include "mpi_wrappers/accounting/communicators.h"

/* One count or type for all peers, or an array of them. */
struct counts {
    MPI_Count all;
    const int *each;
    const MPI_Count *each_large;
};

struct types {
    MPI_Datatype all;
    const MPI_Datatype *each;
};

struct buffer {
    bool is_in_place;
    struct counts counts;
    struct types types;
};

// clang-format off
#define BUFFER(address, count, type)                                                                     \
    &(struct buffer){                                                                                    \
        (address) == MPI_IN_PLACE,                                                                       \
        {_Generic(count, const int *: 0, const MPI_Count *: 0, default: count),                          \
         _Generic(count, const int *: count, default: NULL),                                             \
         _Generic(count, const MPI_Count *: count, default: NULL)},                                      \
        {_Generic(type, const MPI_Datatype *: 0, default: type),                                         \
         _Generic(type, const MPI_Datatype *: type, default: NULL)}}
// clang-format on

struct volume {
    uint64_t sent, received; /* the sizes of the rank's buffers */
    uint64_t bytes;       /* of the call: what the rank gives, or if its part is only to get, what it gets */
    uint64_t event_bytes; /* as TAU counts them */
    bool moves_data, has_event;
};
#define NO_VOLUME ((struct volume){0})

struct volume volume_broadcast(const struct communicator *group, int root, const struct buffer *data);
struct volume volume_reduce(const struct communicator *group, int root, const struct buffer *data);
struct volume volume_allreduce(const struct buffer *data);
struct volume volume_exscan(const struct communicator *group, const struct buffer *data);
struct volume volume_reduce_scatter(const struct communicator *group, const struct buffer *data);
struct volume volume_gather(const struct communicator *group, int root, const struct buffer *out,
                            const struct buffer *in);
struct volume volume_scatter(const struct communicator *group, int root, const struct buffer *out,
                             const struct buffer *in);
struct volume volume_allgather(const struct communicator *group, const struct buffer *out,
                               const struct buffer *in);
struct volume volume_alltoall(const struct communicator *group, const struct buffer *out,
                              const struct buffer *in);
struct volume volume_neighbor_allgather(struct communicator *group, const struct buffer *out,
                                        const struct buffer *in);
struct volume volume_neighbor_alltoall(struct communicator *group, const struct buffer *out,
                                       const struct buffer *in);

#endif
