/* Items of one size, found by keys of any bytes, and numbered from 0 in order of arrival.
 *
 * Ranks mostly list the same things in the same order. So a catalog remembers what was asked for
 * after each key, and most look-ups cost one comparison. For one thread at a time. */
#ifndef TARRY_READER_SUPPORT_CATALOG_H
#define TARRY_READER_SUPPORT_CATALOG_H

#include <glib.h>
#include <stdalign.h>
#include <stdint.h>
#include <string.h>

/* Lies just before its item. Neither ever moves. */
struct catalog_entry {
    alignas(16) const char *key; /* aligned as the item is, and followed by a NUL */
    struct catalog_entry *likely_next;
    uint32_t length, hash, id;
};

struct catalog {
    GHashTable *index;
    GPtrArray *entries;
    struct catalog_entry *latest;
    size_t item_size;
};

void catalog_init(struct catalog *catalog, size_t item_size);
void catalog_clear(struct catalog *catalog);
void *catalog_search_or_add(struct catalog *catalog, const void *key, size_t length);
/* NULL if the key is absent. Changes nothing, so threads may share it. */
void *catalog_find(const struct catalog *catalog, const void *key, size_t length);
/* Gives an item another key: a text that no item has, and that outlives the catalog. */
void catalog_rename(struct catalog *catalog, void *item, const char *text);

/* The key's item, which starts as zeroes. */
static inline void *catalog_get(struct catalog *catalog, const void *key, size_t length)
{
    struct catalog_entry *guess = catalog->latest ? catalog->latest->likely_next : NULL;
    if (!guess || guess->length != length || memcmp(guess->key, key, length) != 0)
        return catalog_search_or_add(catalog, key, length);
    catalog->latest = guess;
    return guess + 1;
}

static inline const struct catalog_entry *catalog_entry_of(const void *item)
{
    return (const struct catalog_entry *)item - 1;
}

static inline uint32_t catalog_id(const void *item)
{
    return catalog_entry_of(item)->id;
}

static inline const void *catalog_key(const void *item)
{
    return catalog_entry_of(item)->key;
}

static inline uint32_t catalog_size(const struct catalog *catalog)
{
    return catalog->entries->len;
}

static inline void *catalog_at(const struct catalog *catalog, uint32_t id)
{
    return (struct catalog_entry *)catalog->entries->pdata[id] + 1;
}

#endif
