/* Objects of one size that come and go at every message, and are all freed at once in the end. */
#ifndef TARRY_READER_TRACE_REPLAY_RECYCLER_H
#define TARRY_READER_TRACE_REPLAY_RECYCLER_H

#include "base/macros.h"

#include <glib.h>

/* Start with all zeroes. */
struct recycler {
    void *spare; /* each spare object begins with a pointer to the next */
    GSList *blocks;
};

#define recycler_new(recycler, type) ((type *)recycler_take(recycler, sizeof(type)))

static inline void recycler_give(struct recycler *recycler, void *object)
{
    memcpy(object, &recycler->spare, sizeof recycler->spare);
    recycler->spare = object;
}

/* Not zeroed. */
static inline void *recycler_take(struct recycler *recycler, size_t size)
{
    if (unlikely(!recycler->spare)) {
        enum { BLOCK = 64 };
        char *block = g_malloc_n(BLOCK, size);
        recycler->blocks = g_slist_prepend(recycler->blocks, block);
        for (size_t i = BLOCK; i--;)
            recycler_give(recycler, block + i * size);
    }
    void *object = recycler->spare;
    memcpy(&recycler->spare, object, sizeof recycler->spare);
    return object;
}

static inline void recycler_free(struct recycler *recycler)
{
    g_slist_free_full(recycler->blocks, g_free);
}

#endif
