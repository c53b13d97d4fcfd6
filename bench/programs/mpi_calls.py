"""The time of one call, of which the driver takes off that of a bare run. The argument is mpi_measure.so."""
import ctypes
import importlib
import sys

MPI = importlib.import_module("mpi4py.MPI")
world = MPI.COMM_WORLD
values = [bytearray(64), 64, MPI.BYTE]  # without a count, mpi4py makes a second MPI call to find it


def exchange(count: int) -> None:
    for _ in range(count // 2):
        world.Send(values, 0)
        world.Recv(values, 0)


ctypes.CDLL(sys.argv[1]).measure_messages(ctypes.CFUNCTYPE(None, ctypes.c_long)(exchange))
