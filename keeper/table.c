#include "keeper/table.h"

#include "format/checksum.h"

#include <stdlib.h>

static struct table_slot *slot_of(const struct table *table, uint64_t first, uint64_t second)
{
    for (uint64_t i = XXH3_64bits((uint64_t[]){first, second}, 2 * sizeof first);; i++) {
        struct table_slot *slot = &table->slots[i & (table->capacity - 1)];
        if (!slot->value || (slot->first == first && slot->second == second))
            return slot;
    }
}

void **table_place(struct table *table, uint64_t first, uint64_t second)
{
    if (2 * table->count >= table->capacity) {
        struct table larger = {.capacity = 256};
        for (size_t i = 0; i < table->capacity; i++)
            larger.count += table->slots[i].value != NULL;
        while (larger.capacity < 4 * larger.count)
            larger.capacity *= 2;
        if (!(larger.slots = calloc(larger.capacity, sizeof *larger.slots)))
            return NULL;
        for (size_t i = 0; i < table->capacity; i++)
            if (table->slots[i].value)
                *slot_of(&larger, table->slots[i].first, table->slots[i].second) = table->slots[i];
        free(table->slots);
        *table = larger;
    }
    struct table_slot *slot = slot_of(table, first, second);
    if (!slot->value) {
        *slot = (struct table_slot){first, second, NULL};
        table->count++;
    }
    return &slot->value;
}
