"""Calls MPI as ctypes does: through the handle of its library, whose path is the argument."""
import ctypes
import sys

mpi = ctypes.CDLL(sys.argv[1])
assert not hasattr(mpi, "MPI_No_such_function")
assert mpi.MPI_Init(None, None) == 0
flag = ctypes.c_int()
for _ in range(3):
    mpi.MPI_Initialized(ctypes.byref(flag))
assert flag.value and mpi.MPI_Finalize() == 0
