/* An MPI program with the fault that argv[1] names, or with none for "healthy". Work is sleep, in few
 * and long steps, so that the faults stand out on a loaded machine with few cores. */
#include <fcntl.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <tarry.h>
#include <time.h>
#include <unistd.h>

enum { STEPS = 2, UNIT_MS = 100 };
static int rank, ranks;

static void work(const char *timer, int milliseconds)
{
    tarry_start(timer);
    usleep(milliseconds * 1000);
    tarry_stop(timer);
}

static void spin(int milliseconds)
{
    TARRY_SCOPE("spin");
    for (clock_t end = clock() + milliseconds * (CLOCKS_PER_SEC / 1000); clock() < end;) {
    }
}

static void pass_round(char *data, int bytes, int times)
{
    for (int i = 0; i < times; i++)
        MPI_Sendrecv_replace(data, bytes, MPI_CHAR, (rank + 1) % ranks, 0, (rank + ranks - 1) % ranks, 0,
                             MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void send_many(char *data, int times)
{
    for (int i = 0; i < times; i++) {
        if (rank == 0)
            MPI_Send(data, 8, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
        else if (rank == 1)
            MPI_Recv(data, 8, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

static void write_slowly(void)
{
    /* The reader of this pipe is in no hurry. */
    static char block[1 << 20];
    int file = open("checkpoint", O_WRONLY);
    if (file < 0 || write(file, block, sizeof block) != sizeof block || close(file) != 0)
        abort();
}

static void step(const char *fault, int number)
{
    static char data[8 << 20];
    if (strcmp(fault, "healthy") == 0) {
        work("force", 3 * UNIT_MS);
        work("move", UNIT_MS);
    } else if (strcmp(fault, "imbalance") == 0) {
        work("force", rank == 1 ? 4 * UNIT_MS : UNIT_MS / 2);
        work("move", UNIT_MS / 2);
    } else if (strcmp(fault, "serial") == 0) {
        work("force", UNIT_MS);
        if (rank == 0)
            work("mesh", 3 * UNIT_MS);
    } else if (strcmp(fault, "slow-rank") == 0) {
        work("force", rank == 2 ? 3 * UNIT_MS : UNIT_MS);
        work("move", rank == 2 ? 3 * UNIT_MS : UNIT_MS);
    } else if (strcmp(fault, "slow") == 0) {
        work("force", 3 * UNIT_MS);
    } else if (strcmp(fault, "fast") == 0) {
        work("force", UNIT_MS / 2);
    } else if (strcmp(fault, "turns") == 0) {
        work("force", rank == number ? 3 * UNIT_MS : 1);
    } else if (strcmp(fault, "small-messages") == 0) {
        send_many(data, 1000000);
    } else if (strcmp(fault, "large-messages") == 0) {
        pass_round(data, sizeof data, 40);
    } else if (strcmp(fault, "io") == 0) {
        work("force", UNIT_MS / 2);
        if (rank == 0 && number == 0)
            write_slowly();
    } else if (strcmp(fault, "deadlock") == 0) {
        alarm(1);
        MPI_Recv(data, 1, MPI_CHAR, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    } else if (strcmp(fault, "crash") == 0) {
        if (rank == 1)
            abort();
    } else if (strcmp(fault, "spin") == 0) {
        spin(UNIT_MS / 2);
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (int number = 0; number < STEPS; number++) {
        step(argv[1], number);
        int sum = 0;
        MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); /* the wait */
    }
    MPI_Finalize();
}
