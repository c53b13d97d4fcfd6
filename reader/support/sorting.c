#include "reader/support/sorting.h"

#include <glib.h>
#include <stdbool.h>

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

static void sort_by_digit(struct keyed *to, const struct keyed *from, size_t count, unsigned shift)
{
    size_t places[DIGITS] = {0};
    for (size_t i = 0; i < count; i++)
        places[(from[i].key >> shift) % DIGITS]++;
    for (size_t digit = 0, next = 0; digit < DIGITS; digit++) {
        size_t items = places[digit];
        places[digit] = next;
        next += items;
    }
    for (size_t i = 0; i < count; i++)
        to[places[(from[i].key >> shift) % DIGITS]++] = from[i];
}

void sort_keyed(struct keyed *items, size_t count)
{
    uint64_t varying = 0;
    size_t descents = 0, turn = 0;
    for (size_t i = 1; i < count; i++) {
        varying |= items[i].key ^ items[0].key;
        if (items[i].key < items[i - 1].key) {
            descents++;
            turn = i;
        }
    }
    if (!descents)
        return;

    struct keyed *spare = g_new(struct keyed, count);
    struct keyed *from = items, *to = spare;
    bool is_ring = descents == 1 && items[count - 1].key < items[0].key; /* in order, from `turn` on */
    if (is_ring) {
        memcpy(spare, items + turn, (count - turn) * sizeof *items);
        memcpy(spare + count - turn, items, turn * sizeof *items);
        from = spare;
    }
    for (unsigned shift = 0; !is_ring && shift < 64; shift += DIGIT_BITS) {
        if (!((varying >> shift) % DIGITS))
            continue;
        sort_by_digit(to, from, count, shift);
        struct keyed *sorted = to;
        to = from;
        from = sorted;
    }
    if (from != items)
        memcpy(items, from, count * sizeof *items);
    g_free(spare);
}
