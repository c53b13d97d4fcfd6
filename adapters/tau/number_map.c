/* A trie on the key's hash: an entry is added with one compare-and-swap, and nothing is resized. */
#include "adapters/tau/number_map.h"

#include "rts/rts.h"

struct number_map_entry {
    uint64_t key;
    uintptr_t word;
    struct number_map_entry *children[4];
};

static struct number_map_entry *add_entry(struct number_map_entry **place, uint64_t key)
{
    struct number_map_entry *entry = rts_allocate(sizeof *entry), *earlier = NULL;
    if (!entry)
        return NULL;
    entry->key = key;
    if (__atomic_compare_exchange_n(place, &earlier, entry, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
        return entry;
    rts_free(entry, sizeof *entry);
    return earlier;
}

uintptr_t *number_map_word(struct number_map *map, uint64_t key)
{
    struct number_map_entry **place = &map->root;
    for (uint64_t path = key * 0x9e3779b97f4a7c15U;; path <<= 2) {
        struct number_map_entry *entry = __atomic_load_n(place, __ATOMIC_ACQUIRE);
        if (!entry)
            entry = add_entry(place, key);
        if (!entry)
            return NULL;
        if (entry->key == key)
            return &entry->word;
        place = &entry->children[path >> 62];
    }
}
