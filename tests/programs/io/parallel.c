#include <mpi.h>

int main(int argc, char **argv)
{
    static char data[5000];
    int rank;
    MPI_File file;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_File_open(MPI_COMM_WORLD, argv[1], MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    MPI_File_write_at(file, rank * (MPI_Offset)sizeof data, data, sizeof data, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_seek_shared(file, 2 * sizeof data,
                         MPI_SEEK_SET); /* MPI keeps this pointer in a file of its own */
    MPI_File_write_shared(file, data, 500, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    return MPI_Finalize();
}
