#include "measure.h"

#include <pthread.h>

static void *nothing(void *unused)
{
    return unused;
}

static void threads(long count)
{
    for (long i = 0; i < count; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, nothing, NULL);
        pthread_join(thread, NULL);
    }
}

int main(int argc, char **argv)
{
    (void)argv;
    if (argc == 1)
        measure("create and join a thread", threads, NULL, 20);
    return 0;
}
