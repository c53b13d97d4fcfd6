/* dlsym's answer depends on who asks: to the program, the next MPI_Init is the first. */
#define _GNU_SOURCE
#include <dlfcn.h>

int main(void)
{
    void *first = dlsym(RTLD_DEFAULT, "MPI_Init");
    return !first || dlsym(RTLD_NEXT, "MPI_Init") != first;
}
