/* A table from two words to a pointer. Look-ups take no lock, and entries are never removed. */
#ifndef TARRY_RTS_PAIR_MAP_H
#define TARRY_RTS_PAIR_MAP_H

#include "base/macros.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct pair_slot {
    uint64_t a, b;
    void *value; /* stored last; NULL in a free slot */
};

struct pair_table {
    size_t mask, count;
    struct pair_slot slots[];
};

/* Start with all zeroes. */
struct pair_map {
    struct pair_table *table;
};

static inline uint64_t pair_hash(uint64_t a, uint64_t b)
{
    uint64_t hash = (a ^ b * 0xc2b2ae3d27d4eb4fU) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 32;
}

/* NULL if the pair is absent. */
static inline void *pair_map_get(const struct pair_map *map, uint64_t a, uint64_t b)
{
    const struct pair_table *table = __atomic_load_n(&map->table, __ATOMIC_ACQUIRE);
    for (size_t i = pair_hash(a, b); table; i++) {
        const struct pair_slot *slot = &table->slots[i & table->mask];
        void *value = __atomic_load_n(&slot->value, __ATOMIC_ACQUIRE);
        if (!value || (slot->a == a && slot->b == b))
            return value;
    }
    return NULL;
}

/* Under the runtime's lock. Adds or replaces; `value` is not NULL. False if memory ran out. */
bool pair_map_put(struct pair_map *map, uint64_t a, uint64_t b, void *value) TARRY_PRIVATE(pair_map_put);
/* The pair's value. If it has none, it gets a copy of `initial`. NULL if memory ran out. */
void *pair_map_keep(struct pair_map *map, uint64_t a, uint64_t b, const void *initial, size_t size)
    TARRY_PRIVATE(pair_map_keep);

#endif
