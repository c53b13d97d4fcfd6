/* An open-addressed table of pointers, at most half full. It changes only under the runtime's lock,
 * but a signal handler or another thread may make it grow during a look-up: so a reader loads
 * `shift` before `slots`, and takes a miss as a reason to look again under the lock. */
#ifndef TARRY_PROFILER_LOOKUP_H
#define TARRY_PROFILER_LOOKUP_H

#include "base/macros.h"

#include <stdbool.h>
#include <stdint.h>

struct lookup {
    void **slots;
    uint32_t shift; /* 64 - log2(number of slots) */
    uint32_t count;
};

extern void *const lookup_no_slots[2];
#define EMPTY_LOOKUP                    \
    {                                   \
        (void **)lookup_no_slots, 63, 0 \
    }

/* Spreads consecutive numbers in either half of a key evenly over the high bits. */
static inline uint64_t lookup_spread(uint64_t key)
{
    return key * UINT64_C(0x9E3779B96A09E667);
}

/* Sets `item` to the first one with this hash for which `matches` holds, or to NULL. */
#define LOOKUP_FIND(item, lookup, hash, matches)                                   \
    do {                                                                           \
        uint32_t shift_ = __atomic_load_n(&(lookup)->shift, __ATOMIC_ACQUIRE);     \
        void *const *slots_ = __atomic_load_n(&(lookup)->slots, __ATOMIC_ACQUIRE); \
        uint64_t at_ = (hash) >> shift_;                                           \
        (item) = __atomic_load_n(&slots_[at_], __ATOMIC_ACQUIRE);                  \
        while (likely(item) && unlikely(!(matches))) {                             \
            at_ = (at_ + 1) & UINT64_MAX >> shift_;                                \
            (item) = __atomic_load_n(&slots_[at_], __ATOMIC_ACQUIRE);              \
        }                                                                          \
    } while (0)

typedef uint64_t lookup_hash(const void *item);

enum lookup_use {
    LOOKUP_IDLE,   /* one thread's, which is not in the middle of a look-up: old slots are freed */
    LOOKUP_OWN,    /* one thread's */
    LOOKUP_SHARED, /* the process has only one, so it can afford to be sparse */
};

/* False if memory ran out; else the next lookup_add cannot fail. */
bool lookup_make_room(struct lookup *lookup, lookup_hash *hash, enum lookup_use use);
void lookup_add(struct lookup *lookup, void *item, uint64_t hash);
/* Frees the slots and leaves the table empty. */
void lookup_clear(struct lookup *lookup);

#endif
