/* Texts that are put together from a name of any length, without malloc. */
#ifndef TARRY_ADAPTERS_TAU_JOINED_H
#define TARRY_ADAPTERS_TAU_JOINED_H

#include "rts/rts.h"

#include <string.h>

/* Declare one with JOINED; it lasts to the end of the block. */
struct joined {
    char *text;
    size_t size;
    char room[256];
};
#define JOINED(name)                                          \
    struct joined name __attribute__((cleanup(joined_free))); \
    (name).text = (name).room

static inline void joined_free(struct joined *joined)
{
    if (joined->text != joined->room)
        rts_free(joined->text, joined->size);
}

/* The first `length` bytes of `head`, then the short text `tail`. If memory ran out, the head is cut. */
static inline char *joined_make(struct joined *joined, const char *head, size_t length, const char *tail)
{
    size_t tail_size = strlen(tail) + 1;
    joined->size = length + tail_size;
    if (joined->size > sizeof joined->room) {
        char *large = rts_allocate(joined->size);
        if (large)
            joined->text = large;
        else
            length = sizeof joined->room - tail_size;
    }
    memcpy(mempcpy(joined->text, head, length), tail, tail_size);
    return joined->text;
}

/* NAME, `gap` and [NUMBER]. */
const char *joined_number(struct joined *joined, const char *name, const char *gap, long number);

#endif
