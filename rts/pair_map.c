#include "rts/pair_map.h"

#include "rts/rts.h"

#include <string.h>

enum { FIRST_SLOTS = 32 };

static void store(struct pair_table *table, uint64_t a, uint64_t b, void *value)
{
    struct pair_slot *slot;
    size_t i = pair_hash(a, b);
    do
        slot = &table->slots[i++ & table->mask];
    while (slot->value && (slot->a != a || slot->b != b));
    if (!slot->value) {
        slot->a = a;
        slot->b = b;
        table->count++;
    }
    __atomic_store_n(&slot->value, value, __ATOMIC_RELEASE);
}

/* The old table stays, for threads that are still looking in it. */
static bool grow(struct pair_map *map)
{
    const struct pair_table *old = map->table;
    size_t slots = old ? 2 * (old->mask + 1) : FIRST_SLOTS;
    struct pair_table *table = rts_allocate(sizeof *table + slots * sizeof *table->slots);
    if (!table)
        return false;
    table->mask = slots - 1;
    for (size_t i = 0; old && i <= old->mask; i++)
        if (old->slots[i].value)
            store(table, old->slots[i].a, old->slots[i].b, old->slots[i].value);
    __atomic_store_n(&map->table, table, __ATOMIC_RELEASE);
    return true;
}

bool pair_map_put(struct pair_map *map, uint64_t a, uint64_t b, void *value)
{
    if ((!map->table || 4 * map->table->count > 3 * map->table->mask) && !grow(map))
        return false;
    store(map->table, a, b, value);
    return true;
}

void *pair_map_keep(struct pair_map *map, uint64_t a, uint64_t b, const void *initial, size_t size)
{
    void *value = pair_map_get(map, a, b);
    if (value)
        return value;
    RTS_LOCKED;
    if ((value = pair_map_get(map, a, b)) || !(value = rts_allocate(size)))
        return value;
    if (pair_map_put(map, a, b, memcpy(value, initial, size)))
        return value;
    rts_free(value, size);
    return NULL;
}
