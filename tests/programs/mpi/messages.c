/* Point-to-point messages. test_mpi_messages.py has the sums. */
#include "mpi/cases.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

CASE(send_modes)
{
    static char space[4096];
    MPI_Request requests[16];
    for (int i = 0; rank == 1 && i < 16; i++)
        MPI_Irecv(in + 100 * i, 100, MPI_INT, 0, 0, WORLD, &requests[i]);
    MPI_Barrier(WORLD);
    if (rank == 1) {
        MPI_Waitall(16, requests, MPI_STATUSES_IGNORE);
        return;
    }
    MPI_Buffer_attach(space, sizeof space);
    MPI_Send(out, 1, MPI_INT, 1, 0, WORLD);
    MPI_Bsend(out, 2, MPI_INT, 1, 0, WORLD);
    MPI_Ssend(out, 3, MPI_INT, 1, 0, WORLD);
    MPI_Rsend(out, 4, MPI_INT, 1, 0, WORLD);
    MPI_Isend(out, 5, MPI_INT, 1, 0, WORLD, &requests[0]);
    MPI_Ibsend(out, 6, MPI_INT, 1, 0, WORLD, &requests[1]);
    MPI_Issend(out, 7, MPI_INT, 1, 0, WORLD, &requests[2]);
    MPI_Irsend(out, 8, MPI_INT, 1, 0, WORLD, &requests[3]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    MPI_Send_init(out, 9, MPI_INT, 1, 0, WORLD, &requests[0]);
    MPI_Bsend_init(out, 10, MPI_INT, 1, 0, WORLD, &requests[1]);
    MPI_Ssend_init(out, 11, MPI_INT, 1, 0, WORLD, &requests[2]);
    MPI_Rsend_init(out, 12, MPI_INT, 1, 0, WORLD, &requests[3]);
    MPI_Startall(4, requests);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < 4; i++) {
        MPI_Start(&requests[i]);
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
        MPI_Request_free(&requests[i]);
    }
}

/* Returns how many more of the `count` requests have completed. */
static int complete(int form, int count, int done, MPI_Request *requests, MPI_Status *statuses)
{
    MPI_Status *all = statuses ? statuses : MPI_STATUSES_IGNORE,
               *one = statuses ? statuses : MPI_STATUS_IGNORE;
    int flag = 1, ended = 1, indices[64];
    switch (form) {
    case 0:
        MPI_Wait(&requests[done + 1], one);
        break;
    case 1:
        MPI_Test(&requests[done + 1], &flag, one);
        break;
    case 2:
        MPI_Waitall((ended = count) + 1, requests, all);
        break;
    case 3:
        MPI_Testall((ended = count) + 1, requests, &flag, all);
        break;
    case 4:
        MPI_Waitany(count + 1, requests, indices, one);
        break;
    case 5:
        MPI_Testany(count + 1, requests, indices, &flag, one);
        break;
    case 6:
        MPI_Waitsome(count + 1, requests, &ended, indices, all);
        break;
    default:
        MPI_Testsome(count + 1, requests, &ended, indices, all);
    }
    if (statuses && flag && ended)
        CHECK(statuses[form == 2 || form == 3].MPI_SOURCE == 0);
    return flag ? ended : 0;
}

/* Each form ends 3 and then 40 short receives of 1, 2, 3, 4, 1... integers, with and without statuses.
 * Then it is called once more, with nothing left to end. */
CASE(completions)
{
    MPI_Comm comm = reversed();
    for (int round = 0; round < 32; round++) {
        int form = round / 4, count = round % 2 ? 40 : 3;
        MPI_Request requests[64] = {MPI_REQUEST_NULL};
        MPI_Status statuses[64];
        for (int i = 0; i < count; i++) {
            if (rank == 1)
                MPI_Send(out, i % 4 + 1, MPI_INT, 1, i, comm);
            else
                MPI_Irecv(in + 10 * i, 10, MPI_INT, i % 2 ? MPI_ANY_SOURCE : 0, i % 3 ? i : MPI_ANY_TAG, comm,
                          &requests[i + 1]);
        }
        for (int done = 0; rank == 0 && done < count;)
            done += complete(form, count, done, requests, round & 2 ? statuses : NULL);
        if (rank == 0)
            complete(form, count, 0, requests, NULL);
    }
}

CASE(persistent_receives)
{
    MPI_Comm comm = reversed();
    MPI_Request request;
    int flag, index;
    for (int count = 1; rank > 0 && count <= 3; count++)
        MPI_Send(out, count * rank, MPI_INT, 2, 0, comm);
    if (rank > 0)
        return;
    MPI_Recv_init(in, 100, MPI_INT, MPI_ANY_SOURCE, 0, comm, &request);
    MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
    for (int i = 0; i < 6; i++) {
        MPI_Start(&request);
        MPI_Waitany(1, &request, &index, MPI_STATUS_IGNORE);
        MPI_Waitall(1, &request, MPI_STATUSES_IGNORE);
    }
    MPI_Start(&request);
    MPI_Cancel(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
}

CASE(cancels)
{
    MPI_Request requests[2];
    if (rank == 1) {
        MPI_Send(out, 3, MPI_INT, 0, 0, WORLD);
        return;
    }
    MPI_Probe(1, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Irecv(in, 10, MPI_INT, 1, 0, WORLD, &requests[0]);
    MPI_Irecv(in + 10, 10, MPI_INT, 1, 1, WORLD, &requests[1]);
    MPI_Cancel(&requests[0]); /* too late */
    MPI_Cancel(&requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

CASE(no_peer)
{
    MPI_Request requests[5];
    MPI_Message message;
    MPI_Send(out, 9, MPI_INT, MPI_PROC_NULL, 0, WORLD);
    MPI_Recv(in, 9, MPI_INT, MPI_PROC_NULL, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Isend(out, 0, MPI_INT, 1 - rank, 0, WORLD, &requests[0]);
    MPI_Irecv(in, 9, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[1]);
    MPI_Isend(out, 9, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[2]);
    MPI_Send_init(out, 9, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[3]);
    MPI_Recv_init(in, 9, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[4]);
    MPI_Startall(2, requests + 3);
    MPI_Recv(in, 9, MPI_INT, 1 - rank, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Waitall(5, requests, MPI_STATUSES_IGNORE);
    MPI_Mprobe(MPI_PROC_NULL, 0, WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(in, 9, MPI_INT, &message, MPI_STATUS_IGNORE);
}

CASE(freed_requests)
{
    MPI_Request request;
    if (rank == 1) {
        MPI_Barrier(WORLD);
        for (int tag = 1; tag <= 5; tag++) {
            MPI_Isend(out, tag, MPI_INT, 0, tag, WORLD, &request);
            MPI_Request_free(&request);
        }
        MPI_Barrier(WORLD);
        return;
    }
    for (int tag = 1; tag <= 3; tag++) { /* freed before their messages are sent */
        MPI_Irecv(in + 10 * tag, 10, MPI_INT, 1, tag, WORLD, &request);
        MPI_Request_free(&request);
        CHECK(request == MPI_REQUEST_NULL);
    }
    MPI_Irecv(in, 10, MPI_INT, 1, 9, WORLD, &request);
    MPI_Cancel(&request);
    MPI_Request_free(&request);
    MPI_Barrier(WORLD);
    MPI_Irecv(in, 10, MPI_INT, 1, 4, WORLD, &request);
    for (int flag = 0; !flag;)
        MPI_Request_get_status(request, &flag, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
    MPI_Irecv(in, 10, MPI_INT, 1, 5, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Barrier(WORLD);
}

CASE(matched_probes)
{
    MPI_Comm comm = reversed();
    MPI_Message messages[2];
    MPI_Request request;
    if (rank > 0) {
        MPI_Send(out, 5 * rank, MPI_INT, 2, 0, comm);
        return;
    }
    MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &messages[0], MPI_STATUS_IGNORE);
    for (int flag = 0; !flag;)
        MPI_Improbe(MPI_ANY_SOURCE, 0, comm, &flag, &messages[1], MPI_STATUS_IGNORE);
    MPI_Imrecv(in, 100, MPI_INT, &messages[1], &request);
    MPI_Mrecv(in + 100, 100, MPI_INT, &messages[0], MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

CASE(exchanges)
{
    int next = (rank + 1) % size, previous = (rank + size - 1) % size;
    MPI_Sendrecv(out, rank + 1, MPI_INT, next, 0, in, 100, MPI_INT, MPI_ANY_SOURCE, 0, WORLD,
                 MPI_STATUS_IGNORE);
    MPI_Sendrecv_replace(in, 10, MPI_INT, previous, 1, next, 1, WORLD, MPI_STATUS_IGNORE);
}

CASE(derived_types)
{
    for (int blocks = 2; blocks <= 4; blocks++) { /* each type may get the handle of the one before */
        MPI_Datatype type;
        MPI_Request request;
        MPI_Type_vector(blocks, 3, 7, MPI_INT, &type);
        MPI_Type_commit(&type);
        if (rank == 0 && blocks == 4)
            MPI_Send_init(out, 2, type, 1, 0, WORLD, &request);
        else if (rank == 0)
            MPI_Isend(out, 2, type, 1, 0, WORLD, &request);
        else
            MPI_Irecv(in, 5, type, 0, 0, WORLD, &request);
        MPI_Type_free(&type);
        if (rank == 0 && blocks == 4)
            MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
}

/* Gigabytes of addresses for one block of memory. */
static void *repeating_buffer(size_t bytes)
{
    const size_t block = 16 << 20;
    FILE *file = tmpfile();
    char *buffer = mmap(NULL, bytes + block, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    CHECK(file && ftruncate(fileno(file), (off_t)block) == 0 && buffer != MAP_FAILED);
    for (size_t at = 0; at < bytes; at += block)
        CHECK(mmap(buffer + at, block, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fileno(file), 0) !=
              MAP_FAILED);
    fclose(file);
    return buffer;
}

CASE(huge)
{
    enum { COUNT = 270000000 };
    MPI_Request request;
    MPI_Irecv(repeating_buffer(COUNT * sizeof(double)), COUNT, MPI_DOUBLE, 0, 0, WORLD, &request);
    MPI_Send(repeating_buffer(COUNT * sizeof(double)), COUNT, MPI_DOUBLE, 0, 0, WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* Frees the communicator while the receive is pending. */
static void pass_and_free(MPI_Comm comm, int sends, int to, int receives, int count)
{
    MPI_Request request = MPI_REQUEST_NULL;
    if (receives)
        MPI_Irecv(in, 1000, MPI_INT, MPI_ANY_SOURCE, 0, comm, &request);
    if (sends)
        MPI_Send(out, count, MPI_INT, to, 0, comm);
    MPI_Barrier(comm);
    MPI_Comm_free(&comm);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

CASE(communicators)
{
    MPI_Comm backwards = reversed(), both = evens_and_odds(), comm;
    MPI_Request request;
    MPI_Comm_dup(backwards, &comm);
    pass_and_free(comm, rank == 0, 0, rank == 3, 1);
    MPI_Comm_idup(backwards, &comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    pass_and_free(comm, rank == 0, 1, rank == 2, 2);
    MPI_Comm_dup(WORLD, &comm);
    pass_and_free(comm, rank == 0, 1, rank == 1, 3);
    MPI_Comm_dup(both, &comm);
    pass_and_free(comm, rank == 1, 1, rank == 2, 4);
    MPI_Intercomm_merge(both, rank % 2 == 0, &comm); /* 1, 3, 0, 2 */
    pass_and_free(comm, rank == 2, 1, rank == 3, 5);
    pass_and_free(both, rank == 2, 0, rank == 1, 6);

    MPI_Comm grid;
    MPI_Cart_create(WORLD, 2, (int[]){2, 2}, (int[]){0, 0}, 0, &grid);
    MPI_Cart_sub(grid, (int[]){1, 0}, &comm);
    pass_and_free(comm, rank == 3, 0, rank == 1, 7);
    MPI_Group world, pair;
    MPI_Comm_group(WORLD, &world);
    MPI_Group_incl(world, 2, (int[]){3, 0}, &pair);
    if (rank == 0 || rank == 3) {
        MPI_Comm_create_group(WORLD, pair, 0, &comm);
        pass_and_free(comm, rank == 3, 1, rank == 0, 8);
    }
    MPI_Comm_create(WORLD, pair, &comm);
    if (comm != MPI_COMM_NULL)
        pass_and_free(comm, rank == 3, 1, rank == 0, 9);
    if (rank == 2)
        MPI_Sendrecv(out, 10, MPI_INT, 0, 0, in, 10, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
}

static MPI_Request posted_by_main[4];

/* Threads talk to their own rank, so that handles are freed and given out as fast as can be. */
static void *talk(void *argument)
{
    int tag = (int)(long)argument, buffer[8], index;
    MPI_Request requests[2];
    for (int round = 0; round < 5000; round++) {
        MPI_Irecv(buffer, 8, MPI_INT, 0, tag, WORLD, &requests[0]);
        MPI_Isend(out, tag + 1, MPI_INT, 0, tag, WORLD, &requests[1]);
        if (round % 2)
            MPI_Waitany(2, requests, &index, MPI_STATUS_IGNORE);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    MPI_Send(out, 100, MPI_INT, 0, 10 + tag, WORLD);
    MPI_Wait(&posted_by_main[tag], MPI_STATUS_IGNORE);
    return NULL;
}

CASE(threads)
{
    pthread_t workers[4];
    for (long i = 0; i < 4; i++) {
        MPI_Irecv(in + 200 * i, 200, MPI_INT, 0, 10 + (int)i, WORLD, &posted_by_main[i]);
        pthread_create(&workers[i], NULL, talk, (void *)i);
    }
    for (int i = 0; i < 4; i++)
        pthread_join(workers[i], NULL);
}

CASE(paused)
{
    MPI_Request request;
    MPI_Pcontrol(0);
    MPI_Comm comm = reversed();
    MPI_Sendrecv(out, 9, MPI_INT, rank, 0, in, 9, MPI_INT, rank, 0, comm, MPI_STATUS_IGNORE);
    MPI_Irecv(in, 9, MPI_INT, MPI_ANY_SOURCE, 0, comm, &request);
    MPI_Pcontrol(1);
    MPI_Pcontrol(-1, "a region of another tool's");
    MPI_Send(out, 2, MPI_INT, rank, 0, comm);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static int say_goodbye(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm, (void)key, (void)value, (void)state;
    CHECK(MPI_Sendrecv_replace(in, 6, MPI_INT, 1 - rank, 0, 1 - rank, 0, WORLD, MPI_STATUS_IGNORE) ==
          MPI_SUCCESS);
    return MPI_SUCCESS;
}

CASE(callbacks)
{
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, say_goodbye, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
}

#if MPI_VERSION < 4
#define MPI_Sendrecv_c MPI_Sendrecv
#endif

#ifdef MPI_SESSION_NULL
CASE(newer_calls)
{
    MPI_Request request;
    int other = 1 - rank;
    MPI_Sendrecv_c(out, 3, MPI_INT, other, 0, in, 9, MPI_INT, other, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Isendrecv(out, 5, MPI_INT, other, 0, in, 5, MPI_INT, other, 0, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (rank == 0)
        MPI_Psend_init(out, 2, 10, MPI_INT, 1, 0, WORLD, MPI_INFO_NULL, &request);
    else
        MPI_Precv_init(in, 2, 10, MPI_INT, 0, 0, WORLD, MPI_INFO_NULL, &request);
    MPI_Start(&request);
    if (rank == 0)
        MPI_Pready_range(0, 1, request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
}
#else
CASE(newer_calls)
{
    puts("older MPI");
}
#endif

int main(int argc, char **argv)
{
    return run_mpi_case(argc, argv);
}
