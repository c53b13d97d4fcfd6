/* Another profiling tool, with calls of its own. With BY_DLSYM it passes calls on as Darshan does. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

#ifdef BY_DLSYM
#define NEXT(name) ((__typeof__(PMPI_##name) *)dlsym(RTLD_NEXT, "PMPI_" #name))
#else
#define NEXT(name) PMPI_##name
#endif

static int starts, sends;

int MPI_Init(int *argc, char ***argv)
{
    int provided;
    starts++;
    return NEXT(Init_thread)(argc, argv, MPI_THREAD_SINGLE, &provided);
}

int MPI_Isend(const void *buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    int size, result = NEXT(Isend)(buffer, count, type, peer, tag, comm, request);
    PMPI_Type_size(type, &size);
    sends++;
    return result;
}

int MPI_Finalize(void)
{
    int rank, own[2] = {starts, sends}, all[2];
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    PMPI_Reduce(own, all, 2, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("the tool saw %d starts and %d sends\n", all[0], all[1]);
    return NEXT(Finalize)();
}
