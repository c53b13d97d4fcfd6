/* Shares a range of items among the cores that the command may use. */
#ifndef TARRY_READER_SUPPORT_WORKERS_H
#define TARRY_READER_SUPPORT_WORKERS_H

#include <stddef.h>

struct work {
    size_t first, end;
    unsigned workers;     /* from workers_for */
    const char *activity; /* for the progress line: "Reading ranks"; NULL shows none */
    /* `worker` is below `workers`; worker 0 is the caller's thread. Each gets ascending items. */
    void (*function)(void *shared, unsigned worker, size_t item);
    void *shared;
};

unsigned workers_for(size_t items);
void workers_run(const struct work *work);

#endif
