#include "mpi_wrappers/map.h"

enum { FIRST_SLOTS = 64, SLOTS_PER_KEY = 3 };

static void put(struct map_table *table, uint64_t key, uintptr_t value)
{
    uint32_t index = map_first_index(key) & table->mask;
    while (table->slots[index].key && table->slots[index].key != key)
        index = (index + 1) & table->mask;
    table->count += !table->slots[index].key;
    __atomic_store_n(&table->slots[index].value, value, __ATOMIC_RELEASE);
    __atomic_store_n(&table->slots[index].key, key, __ATOMIC_RELEASE);
}

/* The old table stays: another thread may be reading it. */
static bool make_room(struct map *map)
{
    struct map_table *old = map->table;
    size_t old_slots = old ? (size_t)old->mask + 1 : 0;
    if (old && (size_t)old->count * SLOTS_PER_KEY < old_slots)
        return true;
    size_t slots = old ? 2 * old_slots : FIRST_SLOTS;
    struct map_table *table = rts_allocate(sizeof *table + slots * sizeof *table->slots);
    if (!table)
        return false;
    table->mask = (uint32_t)slots - 1;
    for (size_t i = 0; i < old_slots; i++)
        if (old->slots[i].key)
            put(table, old->slots[i].key, old->slots[i].value);
    __atomic_store_n(&map->table, table, __ATOMIC_RELEASE);
    return true;
}

bool map_set(struct map *map, uint64_t key, uintptr_t value)
{
    RTS_LOCKED;
    if (!key || !make_room(map))
        return false;
    put(map->table, key, value);
    return true;
}

bool map_replace(struct map *map, uint64_t key, uintptr_t expected, uintptr_t value)
{
    RTS_LOCKED;
    return map_get(map, key) == expected && map_set(map, key, value);
}
