#define OMPI_SKIP_MPICXX
#define MPICH_SKIP_MPICXX
#include <mpi.h>

#include <array>
#include <iostream>

namespace halo
{
struct Ring {
    int rank = 0;
    std::array<int, 20> out{}, in{};

    __attribute__((noinline)) void exchange(int count)
    {
        std::array<MPI_Request, 2> requests{};
        MPI_Irecv(in.data(), 20, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &requests[0]);
        MPI_Isend(out.data(), count, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &requests[1]);
        MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
    }
};
} // namespace halo

int main()
{
    halo::Ring ring;
    int counts[2] = {1, 2}, places[2] = {0, 1}, found, *value;
    MPI_Init(nullptr, nullptr);
    MPI_Comm_rank(MPI_COMM_WORLD, &ring.rank);
    for (int round = 0; round < 4; round++)
        ring.exchange(3 + ring.rank);
    int own[2] = {ring.rank + 1, 0}, all[3];
    MPI_Allgatherv(own, ring.rank + 1, MPI_INT, all, counts, places, MPI_INT, MPI_COMM_WORLD);
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &value, &found);
    MPI_Finalize();
    if (ring.rank == 0 && found)
        std::cout << all[0] + all[1] << '\n';
}
