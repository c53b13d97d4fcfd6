/* What a tool adds to one MPI call. One rank talks to itself, so that no other's timing blurs it.
 * The bare loops call MPI's library by address, past any wrapper. `mpi_calls [multiple]` */
#define _GNU_SOURCE
#include "measure.h"

#include <dlfcn.h>
#include <mpi.h>
#include <stdbool.h>

enum { MOST_REQUESTS = 640, MOST_COMMUNICATORS = 1000 };

#define FUNCTIONS(X) \
    X(Comm_rank) X(Send) X(Recv) X(Isend) X(Irecv) X(Wait) X(Waitall) X(Waitany) X(Test) X(Start) X(Allreduce)
#define POINTER(name) static __typeof__(MPI_##name) *bare_##name;
FUNCTIONS(POINTER)

#define CALL(name, ...) (is_bare ? bare_##name(__VA_ARGS__) : MPI_##name(__VA_ARGS__))

/* Defines NAME_with and NAME_bare, which make `count` calls in rounds of `calls`. */
#define LOOP(name, calls)                                                         \
    static inline __attribute__((always_inline)) void name(bool is_bare);         \
    static void name##_with(long count)                                           \
    {                                                                             \
        for (long done = 0; done < count; done += (calls))                        \
            name(false);                                                          \
    }                                                                             \
    static void name##_bare(long count)                                           \
    {                                                                             \
        for (long done = 0; done < count; done += (calls))                        \
            name(true);                                                           \
    }                                                                             \
    static void measure_##name(const char *title)                                 \
    {                                                                             \
        measure(title, name##_with, name##_bare, (calls) * (1 + 2000 / (calls))); \
    }                                                                             \
    static inline __attribute__((always_inline)) void name(bool is_bare)

static double out[8], in[MOST_REQUESTS][8];
static MPI_Request requests[MOST_REQUESTS], persistent[2], pending;
static MPI_Comm communicators[MOST_COMMUNICATORS];
static int in_flight, in_use, number;

LOOP(query, 1)
{
    CALL(Comm_rank, MPI_COMM_WORLD, &number);
}

LOOP(blocking, 2)
{
    CALL(Send, out, 8, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
    CALL(Recv, in, 8, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

LOOP(waiting, 3)
{
    CALL(Irecv, in, 8, MPI_DOUBLE, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, requests);
    CALL(Send, out, 8, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
    CALL(Wait, requests, MPI_STATUS_IGNORE);
}

LOOP(restarting, 3)
{
    CALL(Start, &persistent[0]);
    CALL(Start, &persistent[1]);
    CALL(Waitall, 2, persistent, MPI_STATUSES_IGNORE);
}

LOOP(polling, 1)
{
    CALL(Test, &pending, &number, MPI_STATUS_IGNORE);
}

LOOP(reducing, 1)
{
    CALL(Allreduce, out, in, 8, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static inline __attribute__((always_inline)) void post_all(bool is_bare)
{
    for (int i = 0; i < in_flight / 2; i++)
        CALL(Irecv, in[i], 8, MPI_DOUBLE, 0, i, MPI_COMM_WORLD, &requests[i]);
    for (int i = 0; i < in_flight / 2; i++)
        CALL(Isend, out, 8, MPI_DOUBLE, 0, i, MPI_COMM_WORLD, &requests[in_flight / 2 + i]);
}

LOOP(waiting_for_all, in_flight + 1)
{
    post_all(is_bare);
    CALL(Waitall, in_flight, requests, MPI_STATUSES_IGNORE);
}

LOOP(waiting_for_any, 2 * in_flight)
{
    post_all(is_bare);
    for (int i = 0; i < in_flight; i++)
        CALL(Waitany, in_flight, requests, &number, MPI_STATUS_IGNORE);
}

LOOP(visiting, 2 * in_use)
{
    for (int i = 0; i < in_use; i++) {
        CALL(Send, out, 8, MPI_DOUBLE, 0, 0, communicators[i]);
        CALL(Recv, in, 8, MPI_DOUBLE, 0, 0, communicators[i], MPI_STATUS_IGNORE);
    }
}

static void find_bare_functions(void)
{
    Dl_info library;
    dladdr(dlsym(RTLD_DEFAULT, "PMPI_Wtime"), &library);
    void *handle = dlopen(library.dli_fname, RTLD_LAZY);
#define FIND(name) bare_##name = (__typeof__(bare_##name))dlsym(handle, "PMPI_" #name);
    FUNCTIONS(FIND)
}

int main(int argc, char **argv)
{
    MPI_Init_thread(&argc, &argv, argc > 1 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &number);
    find_bare_functions();
    MPI_Recv_init(in, 8, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &persistent[0]);
    MPI_Send_init(out, 8, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &persistent[1]);
    MPI_Irecv(in, 8, MPI_DOUBLE, 0, 0, MPI_COMM_SELF, &pending);
    for (int i = 0; i < MOST_COMMUNICATORS; i++)
        MPI_Comm_split(MPI_COMM_WORLD, 0, 0, &communicators[i]);

    measure_query("Comm_rank");
    measure_blocking("Send, Recv");
    measure_waiting("Irecv, Send, Wait");
    measure_restarting("Start, Start, Waitall");
    measure_polling("Test");
    measure_reducing("Allreduce");
    in_flight = 64;
    measure_waiting_for_all("64 requests, Waitall");
    measure_waiting_for_any("64 requests, Waitany");
    in_flight = MOST_REQUESTS;
    measure_waiting_for_all("640 requests, Waitall");
    in_use = MOST_COMMUNICATORS / 10;
    measure_visiting("Send, Recv on 100 communicators");
    in_use = MOST_COMMUNICATORS;
    measure_visiting("Send, Recv on 1,000 communicators");

    MPI_Send(out, 8, MPI_DOUBLE, 0, 0, MPI_COMM_SELF);
    MPI_Wait(&pending, MPI_STATUS_IGNORE);
    return MPI_Finalize();
}
