/* Who this process is: its rank (TAU's node), its context, and where its files go. */
#include "profiler/process/metadata.h"
#include "profiler/profiler.h"
#include "rts/arena.h"
#include "rts/identity.h"

void profiler_mpi_initialized(int rank, int world_size)
{
    if (!profiler_start())
        return;
    {
        RTS_LOCKED;
        rts_identity_set_mpi((uint32_t)rank, (uint32_t)world_size);
    }
    metadata_note_cpus();
    arena_beat();
    metadata_begin_work();
}

void profiler_mpi_finalizing(void)
{
    metadata_end_work();
}

void profiler_mpi_finalized(void)
{
    RTS_LOCKED;
    rts_identity.flags |= IMAGE_MPI_FINALIZED;
    if (profiler_is_running())
        arena_beat();
}

void tarry_set_node(int node)
{
    if (!profiler_start() || (node == tarry_node() && rts_identity.flags & IMAGE_RANK_SET))
        return;
    RTS_LOCKED;
    if (node < 0 || node > IMAGE_MAX_RANK)
        rts_warn("the node number %d is ignored: it must be from 0 to %d", node, IMAGE_MAX_RANK);
    else if (rts_identity.mpi_init_ns && !(rts_identity.flags & IMAGE_CHILD))
        rts_warn("the program's own node numbers are ignored: each node is its rank in MPI_COMM_WORLD");
    else
        rts_identity_set_rank((uint32_t)node);
    arena_beat();
}

void tarry_set_context(int context)
{
    if (!profiler_start() || context < 0 || context == tarry_context())
        return;
    RTS_LOCKED;
    rts_identity.context = (uint32_t)context;
    arena_beat();
}

int tarry_node(void)
{
    return profiler_start() ? (int)rts_identity.rank : 0;
}

int tarry_context(void)
{
    return profiler_start() ? (int)rts_identity.context : 0;
}

const char *profiler_folder(void)
{
    profiler_start();
    return rts_folder();
}
