/* The table that any thread may read with no lock. Its keys are one word here, and two in pair_map.h.
 * They are never removed. */
#ifndef TARRY_RTS_MAP_H
#define TARRY_RTS_MAP_H

#include "base/macros.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The words of a key. */
enum map_width { MAP_WORD = 1, MAP_PAIR = 2 };

/* A slot is free while its first word, which is stored last, is 0. So the key of a word's slot is never
 * 0, nor is the value of a pair's. */
struct map_word_slot {
    uint64_t key, value;
};

struct map_pair_slot {
    uint64_t value, a, b;
};

struct map_table {
    uint32_t mask, count;
    union {
        struct map_word_slot words[0];
        struct map_pair_slot pairs[0];
    };
};

/* Start with all zeroes. */
struct map {
    struct map_table *table;
};

static inline uint64_t pair_hash(uint64_t a, uint64_t b)
{
    /* Handles lie at equal distances, which the low half of the product may map to a few slots. */
    __uint128_t product = (__uint128_t)(a ^ b * 0xc2b2ae3d27d4eb4fU) * 0x9e3779b97f4a7c15U;
    uint64_t low = (uint64_t)product;
    return (uint64_t)(product >> 64) ^ (low >> 32 | low << 32);
}

/* Finds the key's slot, or the free one that it would take, and returns the value there. `b` is 0 in a
 * key of one word. */
__attribute__((always_inline)) static inline uint64_t
map_table_find(const struct map_table *table, enum map_width width, uint64_t a, uint64_t b, uint32_t *found)
{
    for (uint32_t index = (uint32_t)pair_hash(a, b);; index++) {
        *found = index & table->mask;
        const struct map_word_slot *word = &table->words[*found];
        const struct map_pair_slot *pair = &table->pairs[*found];
        uint64_t first = __atomic_load_n(width == MAP_WORD ? &word->key : &pair->value, __ATOMIC_ACQUIRE);
        if (unlikely(!first))
            return 0;
        if (width == MAP_WORD && likely(first == a))
            return __atomic_load_n(&word->value, __ATOMIC_ACQUIRE);
        if (width == MAP_PAIR && likely(pair->a == a && pair->b == b))
            return first;
    }
}

/* 0 if the key is absent. */
__attribute__((always_inline)) static inline uint64_t map_load(const struct map *map, enum map_width width,
                                                               uint64_t a, uint64_t b)
{
    const struct map_table *table = __atomic_load_n(&map->table, __ATOMIC_ACQUIRE);
    uint32_t slot;
    return likely(table) ? map_table_find(table, width, a, b, &slot) : 0;
}

/* Under the runtime's lock. Adds or replaces. False if memory ran out. */
bool map_store(struct map *map, enum map_width width, uint64_t a, uint64_t b, uint64_t value);

/* The rest is for keys of one word, such as handles and addresses. */

/* 0 for a key that was never set. */
static inline uintptr_t map_get(const struct map *map, uint64_t key)
{
    return map_load(map, MAP_WORD, key, 0);
}

/* False if memory ran out or the key is 0. */
bool map_set(struct map *map, uint64_t key, uintptr_t value) TARRY_PRIVATE(map_set);
/* Sets the value only if it is `expected`, and says whether it did. */
bool map_replace(struct map *map, uint64_t key, uintptr_t expected, uintptr_t value)
    TARRY_PRIVATE(map_replace);

#endif
