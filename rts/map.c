#include "rts/map.h"

#include "rts/rts.h"

enum { FIRST_SLOTS = 64 };

static void put(struct map_table *table, enum map_width width, uint64_t a, uint64_t b, uint64_t value)
{
    uint32_t index;
    map_table_find(table, width, a, b, &index);
    if (width == MAP_WORD) {
        struct map_word_slot *slot = &table->words[index];
        table->count += !slot->key;
        __atomic_store_n(&slot->value, value, __ATOMIC_RELEASE);
        __atomic_store_n(&slot->key, a, __ATOMIC_RELEASE);
        return;
    }
    struct map_pair_slot *slot = &table->pairs[index];
    if (!slot->value) {
        slot->a = a;
        slot->b = b;
        table->count++;
    }
    __atomic_store_n(&slot->value, value, __ATOMIC_RELEASE);
}

/* Each MPI call looks several words up, so their tables stay sparse. Tables of pairs can be large. */
static bool is_full(const struct map_table *table, enum map_width width)
{
    size_t count = table->count, mask = table->mask;
    return width == MAP_WORD ? 3 * count > mask : 4 * count > 3 * mask;
}

/* The old table stays, for threads that are still looking in it. */
static bool grow(struct map *map, enum map_width width)
{
    const struct map_table *old = map->table;
    size_t slots = old ? 2 * ((size_t)old->mask + 1) : FIRST_SLOTS / width;
    struct map_table *table = rts_allocate(
        sizeof *table + slots * (width == MAP_WORD ? sizeof *table->words : sizeof *table->pairs));
    if (!table)
        return false;
    table->mask = (uint32_t)(slots - 1);
    for (size_t i = 0; old && i <= old->mask; i++) {
        if (width == MAP_WORD && old->words[i].key)
            put(table, width, old->words[i].key, 0, old->words[i].value);
        if (width == MAP_PAIR && old->pairs[i].value)
            put(table, width, old->pairs[i].a, old->pairs[i].b, old->pairs[i].value);
    }
    __atomic_store_n(&map->table, table, __ATOMIC_RELEASE);
    return true;
}

bool map_store(struct map *map, enum map_width width, uint64_t a, uint64_t b, uint64_t value)
{
    if ((!map->table || is_full(map->table, width)) && !grow(map, width))
        return false;
    put(map->table, width, a, b, value);
    return true;
}

bool map_set(struct map *map, uint64_t key, uintptr_t value)
{
    RTS_LOCKED;
    return key && map_store(map, MAP_WORD, key, 0, value);
}

bool map_replace(struct map *map, uint64_t key, uintptr_t expected, uintptr_t value)
{
    RTS_LOCKED;
    return map_get(map, key) == expected && map_set(map, key, value);
}
