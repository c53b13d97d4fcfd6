/* A list of pointers that grows under the runtime's lock and is read without it. */
#ifndef TARRY_PROFILER_ROSTER_H
#define TARRY_PROFILER_ROSTER_H

#include <stdbool.h>
#include <stdint.h>

struct roster {
    void **items;
    uint32_t count, capacity;
};

/* False if memory ran out; else the next roster_add cannot fail. */
bool roster_make_room(struct roster *roster);
void roster_add(struct roster *roster, void *item);

static inline uint32_t roster_count(const struct roster *roster)
{
    return __atomic_load_n(&roster->count, __ATOMIC_ACQUIRE);
}

static inline void *roster_item(const struct roster *roster, uint32_t index)
{
    return __atomic_load_n(&roster->items, __ATOMIC_ACQUIRE)[index];
}

#endif
