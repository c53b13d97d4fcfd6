/* With LIBRARY, an MPI of another binary interface, whose handles need all of 64 bits; with SERIAL too,
 * a stand-in such as libraries bring for serial builds. Without, a program that uses it. */
#include <stdio.h>

int MPI_Init(int *argc, char ***argv);
int MPI_Sendrecv_replace(long buffer, long count, long type, long to, long tag, long from, long from_tag,
                         long comm, long *status);
int MPI_Finalize(void);

#ifdef LIBRARY
#ifndef SERIAL
double PMPI_Wtime(void)
{
    return 0;
}
#endif

int MPI_Init(int *argc, char ***argv)
{
    return argc || argv;
}

int MPI_Sendrecv_replace(long buffer, long count, long type, long to, long tag, long from, long from_tag,
                         long comm, long *status)
{
    printf("%lx %d\n", buffer + count + type + to + tag + from + from_tag + comm, status == NULL);
    return 42;
}

int MPI_Finalize(void)
{
    return 0;
}
#else
int main(void)
{
    MPI_Init(NULL, NULL);
    printf("%d\n", MPI_Sendrecv_replace(1, 0x20, 0x300000000000, 0x4000, 0x50000, 0x600000, 0x7000000,
                                        0x8000000000, NULL));
    return MPI_Finalize();
}
#endif
