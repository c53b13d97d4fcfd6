/* A library that computes when asked, and in a thread that it starts before measuring begins. */
#include "burn.h"

#include <pthread.h>
#include <semaphore.h>

BURNER(in_plugin);
BURNER(in_early_thread);

static pthread_t thread;
static sem_t go;

static void *early(void *unused)
{
    sem_wait(&go);
    in_early_thread(100);
    return unused;
}

#ifdef EARLY
__attribute__((constructor))
#endif
void start_early_thread(void)
{
    sem_init(&go, 0, 0);
    pthread_create(&thread, NULL, early, NULL);
}

void run_early_thread(void)
{
    sem_post(&go);
    pthread_join(thread, NULL);
}
