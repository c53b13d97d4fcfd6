/* A table from handles and addresses to words. Any thread may read it, with no lock.
 * Keys are never removed: MPI gives out the same handles again and again. */
#ifndef TARRY_MPI_WRAPPERS_MAP_H
#define TARRY_MPI_WRAPPERS_MAP_H

#include "rts/rts.h"

/* Handles are pointers in Open MPI and integers in MPICH. */
#define HANDLE_BITS(handle) ((uint64_t)(uintptr_t)(handle))

struct map_slot {
    uint64_t key; /* 0 if the slot is free; stored last */
    uintptr_t value;
};

struct map_table {
    uint32_t mask, count;
    struct map_slot slots[];
};

/* Start with all zeroes. */
struct map {
    struct map_table *table;
};

/* Where the search for a key begins; it goes on through the slots that follow. */
static inline uint32_t map_first_index(uint64_t key)
{
    /* Handles lie at equal distances, which the low half of the product may map to a few slots. */
    __uint128_t product = (__uint128_t)key * 0x9e3779b97f4a7c15U;
    return (uint32_t)(product >> 64) ^ (uint32_t)((uint64_t)product >> 32);
}

/* 0 for a key that was never set. */
static inline uintptr_t map_get(const struct map *map, uint64_t key)
{
    const struct map_table *table = __atomic_load_n(&map->table, __ATOMIC_ACQUIRE);
    for (uint32_t index = map_first_index(key); likely(table); index++) {
        const struct map_slot *slot = &table->slots[index & table->mask];
        uint64_t found = __atomic_load_n(&slot->key, __ATOMIC_ACQUIRE);
        if (unlikely(!found))
            break;
        if (likely(found == key))
            return __atomic_load_n(&slot->value, __ATOMIC_ACQUIRE);
    }
    return 0;
}

/* False if memory ran out or the key is 0. */
bool map_set(struct map *map, uint64_t key, uintptr_t value);
/* Sets the value only if it is `expected`, and says whether it did. */
bool map_replace(struct map *map, uint64_t key, uintptr_t expected, uintptr_t value);

#endif
