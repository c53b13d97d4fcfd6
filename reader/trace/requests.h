/* Open requests, by owner and number. Those that share a number end in the order in which they began. */
#ifndef TARRY_READER_TRACE_REQUESTS_H
#define TARRY_READER_TRACE_REQUESTS_H

#include "reader/trace/key_table.h"

/* Put it first in the struct that describes a request. The table holds the newest of a ring. */
struct request_link {
    struct request_link *next;
};

static inline void requests_begin(struct key_table *table, uint32_t owner, uint64_t number,
                                  struct request_link *request)
{
    struct key key = {owner, number};
    struct key_slot *slot = key_table_slot(table, key);
    struct request_link *newest = slot->value;
    if (!newest) {
        request->next = request;
        key_table_fill(table, slot, key, request);
        return;
    }
    request->next = newest->next;
    slot->value = newest->next = request;
}

/* NULL if none is open. */
static inline void *requests_end(struct key_table *table, uint32_t owner, uint64_t number)
{
    struct key_slot *slot = key_table_slot(table, (struct key){owner, number});
    struct request_link *newest = slot->value;
    if (!newest)
        return NULL;
    struct request_link *oldest = newest->next;
    if (oldest == newest)
        key_table_empty(table, slot);
    else
        newest->next = oldest->next;
    return oldest;
}

#endif
