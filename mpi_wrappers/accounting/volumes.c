#include "mpi_wrappers/accounting/volumes.h"

#include "mpi_wrappers/accounting/sizes.h"

static inline bool is_even(const struct buffer *buffer)
{
    return !buffer->counts.each && !buffer->counts.each_large;
}

static inline MPI_Count count_for(const struct buffer *buffer, int peer)
{
    const struct counts *counts = &buffer->counts;
    return counts->each ? counts->each[peer] : counts->each_large ? counts->each_large[peer] : counts->all;
}

static inline uint64_t block_for(const struct buffer *buffer, int peer)
{
    return bytes_of(count_for(buffer, peer),
                    buffer->types.each ? buffer->types.each[peer] : buffer->types.all);
}

struct blocks {
    uint64_t total;
    uint64_t event; /* TAU counts one peer's block, or all where they may differ */
};

static struct blocks blocks_for(const struct buffer *buffer, int peers, uint64_t absent)
{
    if (is_even(buffer)) {
        uint64_t block = bytes_of(buffer->counts.all, buffer->types.all);
        return (struct blocks){block * (uint64_t)(peers - (absent ? __builtin_popcountll(absent) : 0)),
                               block};
    }
    uint64_t total = 0;
    for (int peer = 0; peer < peers; peer++, absent >>= 1)
        if (!(absent & 1))
            total += buffer->types.each ? block_for(buffer, peer) : (uint64_t)count_for(buffer, peer);
    if (!buffer->types.each)
        total = bytes_of((MPI_Count)total, buffer->types.all);
    return (struct blocks){total, total};
}

static inline struct volume giving(uint64_t sent, uint64_t received, uint64_t event)
{
    return (struct volume){sent, received, sent, event, true, true};
}

static inline struct volume getting(uint64_t received, uint64_t event)
{
    return (struct volume){0, received, received, event, true, true};
}

static bool is_root(const struct communicator *group, int root)
{
    return group->is_inter ? root == MPI_ROOT : root == group->rank;
}

/* In an inter-communicator, the others in the root's group take no part. */
static bool stands_by(const struct communicator *group, int root)
{
    return root == MPI_PROC_NULL || !group->size;
}

struct volume volume_broadcast(const struct communicator *group, int root, const struct buffer *data)
{
    if (stands_by(group, root))
        return NO_VOLUME;
    uint64_t bytes = block_for(data, 0);
    return is_root(group, root) ? giving(bytes, 0, bytes) : getting(bytes, bytes);
}

struct volume volume_reduce(const struct communicator *group, int root, const struct buffer *data)
{
    if (stands_by(group, root))
        return NO_VOLUME;
    uint64_t bytes = block_for(data, 0);
    return root == MPI_ROOT ? getting(bytes, bytes) : giving(bytes, is_root(group, root) ? bytes : 0, bytes);
}

struct volume volume_allreduce(const struct buffer *data)
{
    uint64_t bytes = bytes_of(data->counts.all, data->types.all);
    return giving(bytes, bytes, bytes);
}

struct volume volume_exscan(const struct communicator *group, const struct buffer *data)
{
    uint64_t bytes = block_for(data, 0);
    return giving(bytes, group->rank ? bytes : 0, bytes);
}

struct volume volume_reduce_scatter(const struct communicator *group, const struct buffer *data)
{
    uint64_t own = block_for(data, group->rank);
    return giving(blocks_for(data, group->size, 0).total, own, own);
}

struct volume volume_gather(const struct communicator *group, int root, const struct buffer *out,
                            const struct buffer *in)
{
    if (stands_by(group, root))
        return NO_VOLUME;
    if (!is_root(group, root))
        return (struct volume){.sent = block_for(out, 0), .bytes = block_for(out, 0), .moves_data = true};
    struct blocks all = blocks_for(in, group->peers, 0);
    if (group->is_inter)
        return getting(all.total, all.event);
    return giving(out->is_in_place ? block_for(in, root) : block_for(out, 0), all.total, all.event);
}

struct volume volume_scatter(const struct communicator *group, int root, const struct buffer *out,
                             const struct buffer *in)
{
    if (stands_by(group, root))
        return NO_VOLUME;
    if (!is_root(group, root))
        return getting(block_for(in, 0), block_for(in, 0));
    struct blocks all = blocks_for(out, group->peers, 0);
    return giving(all.total, group->is_inter ? 0 : block_for(out, root), all.event);
}

struct volume volume_allgather(const struct communicator *group, const struct buffer *out,
                               const struct buffer *in)
{
    uint64_t own = out->is_in_place ? block_for(in, group->rank) : block_for(out, 0);
    uint64_t all = blocks_for(in, group->peers, 0).total;
    return giving(own, all, is_even(in) ? own : all);
}

static struct volume exchanging(struct blocks out, struct blocks in)
{
    return giving(out.total, in.total, out.event + in.event);
}

struct volume volume_alltoall(const struct communicator *group, const struct buffer *out,
                              const struct buffer *in)
{
    struct blocks received = blocks_for(in, group->peers, 0);
    return exchanging(out->is_in_place ? received : blocks_for(out, group->peers, 0), received);
}

struct volume volume_neighbor_allgather(struct communicator *group, const struct buffer *out,
                                        const struct buffer *in)
{
    const struct neighbors *neighbors = communicator_neighbors(group);
    struct blocks given = blocks_for(out, neighbors->destinations, neighbors->absent);
    uint64_t own = given.total ? given.event : 0;
    uint64_t all = blocks_for(in, neighbors->sources, neighbors->absent).total;
    return giving(own, all, is_even(in) ? own : all);
}

struct volume volume_neighbor_alltoall(struct communicator *group, const struct buffer *out,
                                       const struct buffer *in)
{
    const struct neighbors *neighbors = communicator_neighbors(group);
    return exchanging(blocks_for(out, neighbors->destinations, neighbors->absent),
                      blocks_for(in, neighbors->sources, neighbors->absent));
}
