/* Prints all that MPI tells the program about failing calls, to be compared with and without Tarry. */
#include "mpi/cases.h"

#include <errno.h>
#include <setjmp.h>

static jmp_buf escape;
static int handled, escapes;

static void count_error(MPI_Comm *comm, int *code, ...)
{
    (void)comm, (void)code;
    handled++;
    if (escapes)
        longjmp(escape, 1);
}

static int class_of(int code)
{
    int class = -1;
    MPI_Error_class(code, &class);
    return class;
}

#define SHOW(call)                            \
    (errno = 77, result = call, kept = errno, \
     printf("%s: %d %d %d\n", #call, class_of(result), handled, kept == 77))

static void set_handler(void)
{
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(count_error, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
}

CASE(failures)
{
    int result, kept, flag;
    MPI_Request requests[2];
    MPI_Status statuses[2];
    set_handler();
    SHOW(MPI_Send(out, 1, MPI_INT, 5, 0, WORLD));
    SHOW(MPI_Send(out, 1, MPI_INT, 0, 0, MPI_COMM_NULL));
    SHOW(MPI_Isend(out, 1, MPI_DATATYPE_NULL, 0, 0, WORLD, requests));
    SHOW(MPI_Recv(in, 1, MPI_INT, -77, 0, WORLD, MPI_STATUS_IGNORE));
    SHOW(MPI_Irecv(in, -1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, requests));
    SHOW(MPI_Bcast(in, 1, MPI_INT, 5, WORLD));
    SHOW(MPI_Barrier(MPI_COMM_NULL));
    SHOW(MPI_Wait(NULL, MPI_STATUS_IGNORE));
    SHOW(MPI_Waitall(-1, requests, MPI_STATUSES_IGNORE));
    SHOW(MPI_Waitall(0, requests, MPI_STATUSES_IGNORE));
    SHOW(MPI_Comm_free(&(MPI_Comm){MPI_COMM_NULL}));
    SHOW(MPI_Request_free(&(MPI_Request){MPI_REQUEST_NULL}));
    SHOW(MPI_Iprobe(0, 0, WORLD, &flag, MPI_STATUS_IGNORE));
    fflush(stdout);

    for (int ignores = 0; ignores < 2; ignores++) { /* the second message is too long */
        memset(statuses, 0, sizeof statuses);
        MPI_Irecv(in, 10, MPI_INT, 0, 1, WORLD, &requests[0]);
        MPI_Irecv(in + 10, 1, MPI_INT, 0, 2, WORLD, &requests[1]);
        MPI_Send(out, 3, MPI_INT, 0, 1, WORLD);
        MPI_Send(out, 3, MPI_INT, 0, 2, WORLD);
        SHOW(MPI_Waitall(2, requests, ignores ? MPI_STATUSES_IGNORE : statuses));
        printf("%d %d %d\n", class_of(statuses[0].MPI_ERROR), class_of(statuses[1].MPI_ERROR),
               statuses[0].MPI_TAG);
    }
}

__attribute__((noinline)) static void send_from_deeper_frame(void)
{
    volatile char padding[4096];
    for (size_t i = 0; i < sizeof padding; i++)
        padding[i] = 0;
    MPI_Send(out, 2, MPI_INT, 0, 0, WORLD);
    padding[0] = 1;
}

CASE(escaping)
{
    MPI_Request request;
    set_handler();
    escapes = 1;
    for (volatile int round = 0; round < 3; round++) {
        MPI_Irecv(in, 2, MPI_INT, 0, 0, WORLD, &request);
        if (!setjmp(escape))
            MPI_Send(out, 1, MPI_INT, 5, 0, WORLD);
        send_from_deeper_frame();
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    printf("%d\n", handled);
}

int main(int argc, char **argv)
{
    return run_mpi_case(argc, argv);
}
