/* A stack of words that spills into a temporary file. */
#ifndef TARRY_ANALYSES_WAITS_JOURNAL_H
#define TARRY_ANALYSES_WAITS_JOURNAL_H

#include "base/macros.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { JOURNAL_BLOCK = 1 << 15 }; /* words */

struct journal {
    uint64_t *words;
    size_t count;
    uint64_t spilled; /* blocks */
    int file;
    int error; /* an errno; what is popped from then on means nothing */
};

struct journal journal_open(void);
/* Fails if the file did. */
bool journal_close(struct journal *journal, GError **error);

void journal_spill(struct journal *journal);
/* False if there is nothing left. */
bool journal_refill(struct journal *journal);

static inline void journal_push(struct journal *journal, uint64_t word)
{
    journal->words[journal->count++] = word;
    if (unlikely(journal->count == JOURNAL_BLOCK))
        journal_spill(journal);
}

static inline bool journal_pop(struct journal *journal, uint64_t *word)
{
    if (unlikely(!journal->count) && !journal_refill(journal))
        return false;
    *word = journal->words[--journal->count];
    return true;
}

#endif
