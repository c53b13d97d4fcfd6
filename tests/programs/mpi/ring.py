from array import array

from mpi4py import MPI

world = MPI.COMM_WORLD
rank = world.Get_rank()
received = array("i", [0] * 20)
for _ in range(4):
    out = array("i", [0] * (3 + rank))
    MPI.Request.Waitall([world.Irecv(received), world.Isend(out, 1 - rank)])
world.Allgatherv(array("i", [rank + 1] * (rank + 1)), [received, [1, 2]])
if rank == 0 and world.Get_attr(MPI.TAG_UB):
    print(received[0] + received[1])
