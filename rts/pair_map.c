#include "rts/pair_map.h"

#include "rts/rts.h"

#include <string.h>

bool pair_map_put(struct pair_map *map, uint64_t a, uint64_t b, void *value)
{
    return map_store(&map->pairs, MAP_PAIR, a, b, (uintptr_t)value);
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
