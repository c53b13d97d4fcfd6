#include "reader/team/messenger.h"

#include <mpi.h>

enum { LARGEST_PIECE = 1 << 30 };

static void start(int *rank, int *size)
{
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, rank);
    MPI_Comm_size(MPI_COMM_WORLD, size);
}

static int piece(size_t left)
{
    return left < LARGEST_PIECE ? (int)left : LARGEST_PIECE;
}

static void send_bytes(int to, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size; done += LARGEST_PIECE)
        MPI_Send((const char *)bytes + done, piece(size - done), MPI_BYTE, to, 0, MPI_COMM_WORLD);
}

static void receive_bytes(int from, void *bytes, size_t size)
{
    for (size_t done = 0; done < size; done += LARGEST_PIECE)
        MPI_Recv((char *)bytes + done, piece(size - done), MPI_BYTE, from, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
}

static void stop(void)
{
    MPI_Finalize();
}

const struct messenger tarry_messenger = {start, send_bytes, receive_bytes, stop};
