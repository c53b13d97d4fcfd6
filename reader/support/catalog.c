#include "reader/support/catalog.h"

#include "reader/support/problems.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

static guint hash_entry(const void *entry)
{
    return ((const struct catalog_entry *)entry)->hash;
}

static gboolean equal_entries(const void *left, const void *right)
{
    const struct catalog_entry *a = left, *b = right;
    return a->length == b->length && memcmp(a->key, b->key, a->length) == 0;
}

void catalog_init(struct catalog *catalog, size_t item_size)
{
    const size_t unit = alignof(struct catalog_entry);
    *catalog = (struct catalog){
        .index = g_hash_table_new(hash_entry, equal_entries),
        .entries = g_ptr_array_new_with_free_func(g_free),
        .item_size = (item_size + unit - 1) / unit * unit,
    };
}

void catalog_clear(struct catalog *catalog)
{
    g_clear_pointer(&catalog->index, g_hash_table_unref);
    g_clear_pointer(&catalog->entries, g_ptr_array_unref);
}

static struct catalog_entry probe(const void *key, size_t length)
{
    return (struct catalog_entry){
        .key = key, .length = (uint32_t)length, .hash = (uint32_t)XXH3_64bits(key, length)};
}

void *catalog_find(const struct catalog *catalog, const void *key, size_t length)
{
    struct catalog_entry wanted = probe(key, length), *entry = g_hash_table_lookup(catalog->index, &wanted);
    return entry ? entry + 1 : NULL;
}

void *catalog_search_or_add(struct catalog *catalog, const void *key, size_t length)
{
    struct catalog_entry wanted = probe(key, length), *entry = g_hash_table_lookup(catalog->index, &wanted);
    if (!entry) {
        entry = g_try_malloc0(sizeof *entry + catalog->item_size + length + 1);
        if (!entry) /* GLib would need memory to say so */
            read_out_of_memory();
        *entry = wanted;
        entry->key = memcpy((char *)(entry + 1) + catalog->item_size, key, length);
        entry->id = catalog->entries->len;
        g_ptr_array_add(catalog->entries, entry);
        g_hash_table_add(catalog->index, entry);
    }
    if (catalog->latest)
        catalog->latest->likely_next = entry;
    catalog->latest = entry;
    return entry + 1;
}

void catalog_rename(struct catalog *catalog, void *item, const char *text)
{
    struct catalog_entry *entry = (struct catalog_entry *)item - 1, renamed = probe(text, strlen(text));
    g_hash_table_remove(catalog->index, entry);
    renamed.id = entry->id;
    *entry = renamed;
    g_hash_table_add(catalog->index, entry);
}
