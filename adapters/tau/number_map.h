/* A map from numbers to words that only grows, for any thread, with no lock. */
#ifndef TARRY_ADAPTERS_TAU_NUMBER_MAP_H
#define TARRY_ADAPTERS_TAU_NUMBER_MAP_H

#include <stdint.h>

/* All zeroes is an empty map. */
struct number_map {
    struct number_map_entry *root;
};

/* The word for this key, which is 0 at first and never moves; NULL if memory ran out. */
uintptr_t *number_map_word(struct number_map *map, uint64_t key);

#endif
