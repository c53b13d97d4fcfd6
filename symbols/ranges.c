#include "symbols/ranges.h"

#include "base/macros.h"

#include <stdlib.h>
#include <string.h>

void *ranges_item(const struct ranges *ranges, size_t index)
{
    return ranges->items + index * ranges->item_size;
}

void ranges_add(struct ranges *ranges, const void *item)
{
    if (ranges->count == ranges->capacity) {
        size_t capacity = ranges->capacity ? 2 * ranges->capacity : 16;
        char *items = reallocarray(ranges->items, capacity, ranges->item_size);
        if (!items)
            return;
        ranges->items = items;
        ranges->capacity = capacity;
    }
    memcpy(ranges_item(ranges, ranges->count++), item, ranges->item_size);
}

static int outer_first(const void *first, const void *second)
{
    const struct range *a = first, *b = second;
    if (a->low != b->low)
        return COMPARE(a->low, b->low);
    if (a->high != b->high)
        return COMPARE(b->high, a->high);
    return COMPARE(a->rank, b->rank);
}

/* Climbs from range `number` (index + 1), which begins at or before the address. */
static size_t first_holding(const struct ranges *ranges, size_t number, uint64_t address)
{
    while (number) {
        const struct range *range = ranges_item(ranges, number - 1);
        if (address < range->high)
            break;
        number = range->outer;
    }
    return number;
}

void ranges_sort(struct ranges *ranges)
{
    if (ranges->count)
        qsort(ranges->items, ranges->count, ranges->item_size, outer_first);
    for (size_t i = 0; i < ranges->count; i++) {
        struct range *range = ranges_item(ranges, i);
        range->outer = (uint32_t)first_holding(ranges, i, range->low);
    }
}

void *ranges_find(const struct ranges *ranges, uint64_t address)
{
    size_t low = 0, high = ranges->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const struct range *range = ranges_item(ranges, middle);
        if (range->low <= address)
            low = middle + 1;
        else
            high = middle;
    }
    size_t number = first_holding(ranges, low, address);
    return number ? ranges_item(ranges, number - 1) : NULL;
}

void *ranges_find_outer(const struct ranges *ranges, const struct range *inner, uint64_t address)
{
    size_t number = first_holding(ranges, inner->outer, address);
    return number ? ranges_item(ranges, number - 1) : NULL;
}
