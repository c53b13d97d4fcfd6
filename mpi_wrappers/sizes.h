/* Bytes, from counts and datatypes and from statuses. Ask only after MPI has accepted the arguments. */
#ifndef TARRY_MPI_WRAPPERS_SIZES_H
#define TARRY_MPI_WRAPPERS_SIZES_H

#include "mpi_wrappers/library.h"

static inline uint64_t bytes_of(MPI_Count count, MPI_Datatype type)
{
    MPI_Count size;
    if (count <= 0 || type == mpi_library.no_type || !mpi_library.is_active ||
        mpi_library.Type_size_x(type, &size) != MPI_SUCCESS || size < 0)
        return 0;
    return (uint64_t)count * (uint64_t)size;
}

static inline uint64_t bytes_in(const MPI_Status *status)
{
    MPI_Count bytes;
    if (!mpi_library.is_active || mpi_library.Get_elements_x(status, mpi_library.byte, &bytes) != MPI_SUCCESS)
        return 0;
    return bytes > 0 ? (uint64_t)bytes : 0;
}

#endif
