/* A table from two words to a pointer. Look-ups take no lock, and entries are never removed. */
#ifndef TARRY_RTS_PAIR_MAP_H
#define TARRY_RTS_PAIR_MAP_H

#include "rts/map.h"

/* Start with all zeroes. */
struct pair_map {
    struct map pairs;
};

/* NULL if the pair is absent. */
static inline void *pair_map_get(const struct pair_map *map, uint64_t a, uint64_t b)
{
    return (void *)map_load(&map->pairs, MAP_PAIR, a, b);
}

/* Under the runtime's lock. Adds or replaces; `value` is not NULL. False if memory ran out. */
bool pair_map_put(struct pair_map *map, uint64_t a, uint64_t b, void *value) TARRY_PRIVATE(pair_map_put);
/* The pair's value. If it has none, it gets a copy of `initial`. NULL if memory ran out. */
void *pair_map_keep(struct pair_map *map, uint64_t a, uint64_t b, const void *initial, size_t size)
    TARRY_PRIVATE(pair_map_keep);

#endif
