#include "reader/trace/key_table.h"

#include <glib.h>

static struct key_table with_bits(unsigned bits)
{
    size_t size = (size_t)1 << bits;
    return (struct key_table){g_new0(struct key_slot, size), size - 1, 0, 64 - bits};
}

struct key_table key_table_new(void)
{
    return with_bits(5);
}

void key_table_free(struct key_table *table)
{
    g_free(table->slots);
}

void key_table_grow(struct key_table *table)
{
    struct key_table larger = with_bits(64 - table->shift + 1);
    for (size_t i = 0; i <= table->mask; i++)
        if (table->slots[i].value)
            *key_table_slot(&larger, table->slots[i].key) = table->slots[i];
    larger.count = table->count;
    key_table_free(table);
    *table = larger;
}
