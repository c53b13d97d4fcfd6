/* Collectives, one-sided calls and MPI-IO. test_mpi_transfers.py has the sums. */
#include "mpi/cases.h"

static const int places[] = {0, 100, 200, 300}, byte_places[] = {0, 400, 800, 1200}, rising[] = {1, 2, 3, 4};
static MPI_Request request;

/* The blocking form, then the other. */
#define BOTH(name, posting_name, ...)          \
    MPI_##name(__VA_ARGS__);                   \
    MPI_##posting_name(__VA_ARGS__, &request); \
    MPI_Wait(&request, MPI_STATUS_IGNORE)

CASE(collectives)
{
    int own[] = {rank + 1, rank + 1, rank + 1};
    MPI_Datatype mixed[] = {MPI_CHAR, MPI_SHORT, MPI_DOUBLE},
                 same[] = {mixed[rank], mixed[rank], mixed[rank]};
    BOTH(Barrier, Ibarrier, WORLD);
    BOTH(Bcast, Ibcast, in, 5, MPI_INT, 1, WORLD);
    BOTH(Reduce, Ireduce, out, in, 6, MPI_INT, MPI_SUM, 1, WORLD);
    BOTH(Allreduce, Iallreduce, out, in, 7, MPI_INT, MPI_SUM, WORLD);
    BOTH(Scan, Iscan, out, in, 8, MPI_INT, MPI_SUM, WORLD);
    BOTH(Exscan, Iexscan, out, in, 9, MPI_INT, MPI_SUM, WORLD);
    BOTH(Reduce_scatter, Ireduce_scatter, out, in, rising, MPI_INT, MPI_SUM, WORLD);
    BOTH(Reduce_scatter_block, Ireduce_scatter_block, out, in, 4, MPI_INT, MPI_SUM, WORLD);
    BOTH(Gather, Igather, out, 2, MPI_INT, in, 2, MPI_INT, 1, WORLD);
    BOTH(Gatherv, Igatherv, out, rank + 1, MPI_INT, in, rising, places, MPI_INT, 1, WORLD);
    BOTH(Scatter, Iscatter, out, 3, MPI_INT, in, 3, MPI_INT, 1, WORLD);
    BOTH(Scatterv, Iscatterv, out, rising, places, MPI_INT, in, rank + 1, MPI_INT, 1, WORLD);
    BOTH(Allgather, Iallgather, out, 4, MPI_INT, in, 4, MPI_INT, WORLD);
    BOTH(Allgatherv, Iallgatherv, out, rank + 1, MPI_INT, in, rising, places, MPI_INT, WORLD);
    BOTH(Alltoall, Ialltoall, out, 5, MPI_INT, in, 5, MPI_INT, WORLD);
    BOTH(Alltoallv, Ialltoallv, out, rising, places, MPI_INT, in, own, places, MPI_INT, WORLD);
    BOTH(Alltoallw, Ialltoallw, out, rising, byte_places, mixed, in, own, byte_places, same, WORLD);
}

/* Every argument that MPI ignores is nonsense. */
CASE(in_place)
{
    const MPI_Datatype none = MPI_DATATYPE_NULL, types[] = {MPI_INT, MPI_INT, MPI_INT};
    int even[] = {rank, rank + 1, rank + 2};
    MPI_Allreduce(MPI_IN_PLACE, in, 7, MPI_INT, MPI_SUM, WORLD);
    MPI_Allgather(MPI_IN_PLACE, 99, none, in, 4, MPI_INT, WORLD);
    MPI_Allgatherv(MPI_IN_PLACE, 99, none, in, rising, places, MPI_INT, WORLD);
    MPI_Alltoall(MPI_IN_PLACE, 99, none, in, 5, MPI_INT, WORLD);
    MPI_Alltoallv(MPI_IN_PLACE, NULL, NULL, none, in, even, places, MPI_INT, WORLD);
    MPI_Alltoallw(MPI_IN_PLACE, NULL, NULL, NULL, in, even, byte_places, types, WORLD);
    if (rank == 1) {
        MPI_Gather(MPI_IN_PLACE, 99, none, in, 2, MPI_INT, 1, WORLD);
        MPI_Gatherv(MPI_IN_PLACE, 99, none, in, rising, places, MPI_INT, 1, WORLD);
        MPI_Scatter(out, 3, MPI_INT, MPI_IN_PLACE, 99, none, 1, WORLD);
        MPI_Scatterv(out, rising, places, MPI_INT, MPI_IN_PLACE, 99, none, 1, WORLD);
    } else {
        MPI_Gather(out, 2, MPI_INT, NULL, 99, none, 1, WORLD);
        MPI_Gatherv(out, rank + 1, MPI_INT, NULL, NULL, NULL, none, 1, WORLD);
        MPI_Scatter(NULL, 99, none, in, 3, MPI_INT, 1, WORLD);
        MPI_Scatterv(NULL, NULL, NULL, none, in, rank + 1, MPI_INT, 1, WORLD);
    }
}

/* Ranks 0 and 2 face rank 1; rank 2 is the root. */
CASE(two_groups)
{
    MPI_Comm both = evens_and_odds();
    int root = rank == 2 ? MPI_ROOT : rank == 0 ? MPI_PROC_NULL : 1;
    MPI_Bcast(in, 5, MPI_INT, root, both);
    MPI_Reduce(out, in, 6, MPI_INT, MPI_SUM, root, both);
    MPI_Gather(out, 2, MPI_INT, in, 2, MPI_INT, root, both);
    MPI_Scatter(out, 3, MPI_INT, in, 3, MPI_INT, root, both);
    MPI_Alltoall(out, 5, MPI_INT, in, 5, MPI_INT, both);
}

CASE(neighbors)
{
    const int twos[] = {2, 2};
    const MPI_Aint offsets[] = {0, 400};
    const MPI_Datatype types[] = {MPI_DOUBLE, MPI_DOUBLE};
    MPI_Comm line, star, ring;
    MPI_Cart_create(WORLD, 1, &size, (int[]){0}, 0, &line);
    BOTH(Neighbor_allgather, Ineighbor_allgather, out, 3, MPI_INT, in, 3, MPI_INT, line);
    BOTH(Neighbor_allgatherv, Ineighbor_allgatherv, out, 2, MPI_INT, in, twos, places, MPI_INT, line);
    BOTH(Neighbor_alltoall, Ineighbor_alltoall, out, 5, MPI_INT, in, 5, MPI_INT, line);
    MPI_Dist_graph_create_adjacent(WORLD, rank > 0, (int[]){0}, rising, rank ? 0 : 2, (int[]){1, 2}, rising,
                                   MPI_INFO_NULL, 0, &star);
    BOTH(Neighbor_alltoallv, Ineighbor_alltoallv, out, rising, places, MPI_INT, in, &rank, places, MPI_INT,
         star);
    MPI_Graph_create(WORLD, 3, (int[]){2, 4, 6}, (int[]){1, 2, 0, 2, 0, 1}, 0, &ring);
    BOTH(Neighbor_alltoallw, Ineighbor_alltoallw, out, twos, offsets, types, in, twos, offsets, types, ring);
}

CASE(one_sided)
{
    MPI_Win window;
    int *memory, other = (rank + 1) % size;
    MPI_Win_allocate(4096, sizeof *memory, MPI_INFO_NULL, WORLD, &memory, &window);
    MPI_Win_lock_all(0, window);
    BOTH(Put, Rput, out, 2, MPI_INT, other, 0, 2, MPI_INT, window);
    MPI_Put(out, 2, MPI_INT, MPI_PROC_NULL, 0, 2, MPI_INT, window);
    BOTH(Get, Rget, in, 3, MPI_INT, other, 10, 3, MPI_INT, window);
    BOTH(Accumulate, Raccumulate, out, 4, MPI_INT, other, 20, 4, MPI_INT, MPI_SUM, window);
    BOTH(Get_accumulate, Rget_accumulate, out, 5, MPI_INT, in + 10, 5, MPI_INT, other, 30, 5, MPI_INT,
         MPI_SUM, window);
    MPI_Fetch_and_op(NULL, in + 20, MPI_INT, other, 40, MPI_NO_OP, window);
    MPI_Compare_and_swap(out, out + 1, in + 30, MPI_INT, other, 50, window);
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
}

CASE(files)
{
    MPI_File file;
    MPI_Offset own = 400 * rank;
    MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_write_at(file, own, out, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_write_at_all(file, own, out, 100, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_iwrite_at(file, own, out, 3, MPI_INT, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_File_write_at_all_begin(file, own, out, 4, MPI_INT);
    MPI_File_write_at_all_end(file, out, MPI_STATUS_IGNORE);
    MPI_File_write_ordered(file, out, 5, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_sync(file);
    MPI_Barrier(WORLD);
    MPI_File_sync(file);
    MPI_File_read(file, in, 6, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_read_all(file, in, 7, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_iread(file, in, 8, MPI_INT, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_File_read_at(file, 400 * size - 40, in, 50, MPI_INT, MPI_STATUS_IGNORE); /* 40 bytes are left */
    MPI_File_close(&file);
}

CASE(persistent_collectives)
{
#ifdef MPI_SESSION_NULL
    MPI_Allreduce_init(out, in, 7, MPI_INT, MPI_SUM, WORLD, MPI_INFO_NULL, &request);
    for (int i = 0; i < 4; i++) {
        MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Request_free(&request);
#else
    puts("older MPI");
#endif
}

int main(int argc, char **argv)
{
    return run_mpi_case(argc, argv);
}
