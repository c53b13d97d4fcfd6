/* Finds the innermost of many address ranges, which may nest. */
#ifndef TARRY_SYMBOLS_RANGES_H
#define TARRY_SYMBOLS_RANGES_H

#include <stddef.h>
#include <stdint.h>

/* The first member of each item. */
struct range {
    uint64_t low, high;
    uint32_t rank;  /* of equal ranges, the one with the highest rank is the innermost */
    uint32_t outer; /* index + 1 of the range around this one, or 0 */
};

/* Start with only item_size set. */
struct ranges {
    char *items;
    size_t item_size, count, capacity;
};

/* Copies the item; it is left out if memory has run out. */
void ranges_add(struct ranges *ranges, const void *item);
/* Call once, after the last item. */
void ranges_sort(struct ranges *ranges);
void *ranges_item(const struct ranges *ranges, size_t index);
/* These return NULL if no item holds the address. */
void *ranges_find(const struct ranges *ranges, uint64_t address);
void *ranges_find_outer(const struct ranges *ranges, const struct range *inner, uint64_t address);

#endif
