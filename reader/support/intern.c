#include "reader/support/intern.h"

#include "reader/support/catalog.h"

#include <pthread.h>

const char *intern(const char *text)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct catalog texts;
    pthread_mutex_lock(&lock);
    if (!texts.index)
        catalog_init(&texts, 0);
    const char *copy = catalog_key(catalog_get(&texts, text, strlen(text)));
    pthread_mutex_unlock(&lock);
    return copy;
}
