#include "profiler/roster.h"

#include "rts/rts.h"

#include <string.h>

bool roster_make_room(struct roster *roster)
{
    if (roster->count < roster->capacity)
        return true;
    uint32_t capacity = roster->capacity ? 4 * roster->capacity : 4;
    void **items = capacity > roster->capacity ? rts_allocate(capacity * sizeof *items) : NULL;
    if (!items)
        return false;
    if (roster->count)
        memcpy(items, roster->items, roster->count * sizeof *items);
    __atomic_store_n(&roster->items, items, __ATOMIC_RELEASE); /* the old ones may still have readers */
    roster->capacity = capacity;
    return true;
}

void roster_add(struct roster *roster, void *item)
{
    roster->items[roster->count] = item;
    __atomic_store_n(&roster->count, roster->count + 1, __ATOMIC_RELEASE);
}
