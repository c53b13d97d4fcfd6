#include <mpi.h>
#include <string.h>

int main(int argc, char **argv)
{
    static char data[5000];
    int rank;
    MPI_File file;
    MPI_Request request;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_File_open(MPI_COMM_WORLD, argv[1], MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    MPI_File_write_at(file, rank * (MPI_Offset)sizeof data, data, sizeof data, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_seek_shared(file, 2 * sizeof data,
                         MPI_SEEK_SET); /* MPI keeps this pointer in a file of its own */
    MPI_File_write_shared(file, data, 500, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_iwrite_at(file, 11000 + rank * 30, data, 30, MPI_BYTE, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (strchr(argv[1], ':')) /* a name for ROMIO, whose copy in Open MPI 4 crashes in the other call */
        MPI_File_write_at_all(file, 11060 + rank * 2, data, 2, MPI_BYTE, MPI_STATUS_IGNORE);
    else
        MPI_File_iwrite_at_all(file, 11060 + rank * 2, data, 2, MPI_BYTE, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    return MPI_Finalize();
}
