/* A hash table from two words to a pointer, for the look-ups that a replay makes at every event.
 * GHashTable's indirect calls and boxed keys would cost more than all the rest. */
#ifndef TARRY_READER_TRACE_KEY_TABLE_H
#define TARRY_READER_TRACE_KEY_TABLE_H

#include "base/macros.h"

#include <stddef.h>
#include <stdint.h>

struct key {
    uint64_t high, low;
};

struct key_slot {
    struct key key;
    void *value; /* NULL if the slot is free */
};

struct key_table {
    struct key_slot *slots;
    size_t mask, count;
    unsigned shift;
};

struct key_table key_table_new(void);
void key_table_free(struct key_table *table);
void key_table_grow(struct key_table *table);

static inline uint64_t key_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

static inline size_t key_home(const struct key_table *table, struct key key)
{
    uint64_t mixed = key.high * 0x9e3779b97f4a7c15U + key.low * 0xc2b2ae3d27d4eb4fU;
    return (mixed ^ mixed >> 29) * 0xbf58476d1ce4e5b9U >> table->shift;
}

/* The key's slot, or the free one that key_table_fill takes. Valid until the table next changes. */
static inline struct key_slot *key_table_slot(const struct key_table *table, struct key key)
{
    for (size_t i = key_home(table, key);; i = (i + 1) & table->mask) {
        struct key_slot *slot = &table->slots[i];
        if (!slot->value || (slot->key.high == key.high && slot->key.low == key.low))
            return slot;
    }
}

static inline void key_table_fill(struct key_table *table, struct key_slot *slot, struct key key, void *value)
{
    *slot = (struct key_slot){key, value};
    if (unlikely(++table->count > table->mask / 4))
        key_table_grow(table);
}

static inline void key_table_empty(struct key_table *table, struct key_slot *slot)
{
    size_t hole = (size_t)(slot - table->slots), mask = table->mask;
    for (size_t i = (hole + 1) & mask; table->slots[i].value; i = (i + 1) & mask)
        if (((i - key_home(table, table->slots[i].key)) & mask) >= ((i - hole) & mask)) {
            table->slots[hole] = table->slots[i];
            hole = i;
        }
    table->slots[hole].value = NULL;
    table->count--;
}

#endif
