#include "reader/trace/replay/agenda.h"

#include <glib.h>

static inline void put(struct agenda *agenda, uint32_t place, struct agenda_entry entry)
{
    agenda->entries[place] = entry;
    entry.item->place = place;
}

/* Among equal times the item goes last, so that streams take turns. */
static void settle(struct agenda *agenda, uint32_t place, struct agenda_entry entry)
{
    const struct agenda_entry *entries = agenda->entries;
    for (; place && entries[(place - 1) / 2].time > entry.time; place = (place - 1) / 2)
        put(agenda, place, entries[(place - 1) / 2]);
    for (uint32_t child; (child = 2 * place + 1) < agenda->count; place = child) {
        child += child + 1 < agenda->count && entries[child + 1].time < entries[child].time;
        if (entries[child].time > entry.time)
            break;
        put(agenda, place, entries[child]);
    }
    put(agenda, place, entry);
}

void agenda_add(struct agenda *agenda, struct agenda_item *item, int64_t time)
{
    if (agenda->count == agenda->capacity)
        agenda->entries =
            g_renew(struct agenda_entry, agenda->entries, agenda->capacity = 2 * agenda->count + 8);
    settle(agenda, agenda->count++, (struct agenda_entry){time, item});
}

void agenda_move(struct agenda *agenda, struct agenda_item *item, int64_t time)
{
    settle(agenda, item->place, (struct agenda_entry){time, item});
}

void agenda_remove(struct agenda *agenda, struct agenda_item *item)
{
    if (item->place != --agenda->count)
        settle(agenda, item->place, agenda->entries[agenda->count]);
}

void agenda_free(struct agenda *agenda)
{
    g_free(agenda->entries);
}
