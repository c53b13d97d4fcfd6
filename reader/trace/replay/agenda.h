/* A binary heap of items by time, the earliest first, in which an item's time can change. */
#ifndef TARRY_READER_TRACE_REPLAY_AGENDA_H
#define TARRY_READER_TRACE_REPLAY_AGENDA_H

#include <stdint.h>

/* Put it first in the struct that is to be ordered. */
struct agenda_item {
    uint32_t place;
};

struct agenda_entry {
    int64_t time;
    struct agenda_item *item;
};

/* Start with all zeroes. */
struct agenda {
    struct agenda_entry *entries;
    uint32_t count, capacity;
};

void agenda_add(struct agenda *agenda, struct agenda_item *item, int64_t time);
/* The item is in the agenda. */
void agenda_move(struct agenda *agenda, struct agenda_item *item, int64_t time);
void agenda_remove(struct agenda *agenda, struct agenda_item *item);
void agenda_free(struct agenda *agenda);

/* The agenda is not empty. */
static inline struct agenda_entry agenda_first(const struct agenda *agenda)
{
    return agenda->entries[0];
}

#endif
