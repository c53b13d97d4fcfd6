/* A hash table from pairs of numbers to pointers. Start with all zeroes, and free `slots` at the end. */
#ifndef TARRY_KEEPER_TABLE_H
#define TARRY_KEEPER_TABLE_H

#include <stddef.h>
#include <stdint.h>

struct table {
    struct table_slot {
        uint64_t first, second;
        void *value; /* NULL in a free slot */
    } * slots;
    size_t count; /* also of the places that were left NULL */
    size_t capacity;
};

/* Where the pair's value is, until the next call: NULL there if it is new. NULL if memory ran out. */
void **table_place(struct table *table, uint64_t first, uint64_t second);

#endif
