#include "profiler/lookup.h"

#include "rts/rts.h"

enum { SPARSE_SLOTS = 1 << 16 };

void *const lookup_no_slots[2];

static size_t slot_count(const struct lookup *lookup)
{
    return (size_t)1 << (64 - lookup->shift);
}

void lookup_add(struct lookup *lookup, void *item, uint64_t hash)
{
    size_t at = hash >> lookup->shift;
    while (lookup->slots[at])
        at = (at + 1) & (slot_count(lookup) - 1);
    __atomic_store_n(&lookup->slots[at], item, __ATOMIC_RELEASE);
    lookup->count++;
}

void lookup_clear(struct lookup *lookup)
{
    if (lookup->slots != lookup_no_slots)
        rts_free(lookup->slots, slot_count(lookup) * sizeof *lookup->slots);
    *lookup = (struct lookup)EMPTY_LOOKUP;
}

bool lookup_make_room(struct lookup *lookup, lookup_hash *hash, enum lookup_use use)
{
    struct lookup old = *lookup;
    bool is_empty = old.slots == lookup_no_slots;
    bool is_sparse = use == LOOKUP_SHARED && slot_count(&old) < SPARSE_SLOTS;
    if (!is_empty && old.count < slot_count(&old) / (is_sparse ? 16 : 2))
        return true;
    /* Small tables take long steps, since they are cheap and every collision costs time. */
    struct lookup larger = {.shift = is_empty                  ? 64 - 5
                                     : slot_count(&old) <= 512 ? old.shift - 2
                                                               : old.shift - 1};
    larger.slots = rts_allocate(slot_count(&larger) * sizeof *larger.slots);
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < slot_count(&old); i++)
        if (old.slots[i])
            lookup_add(&larger, old.slots[i], hash(old.slots[i]));
    __atomic_store_n(&lookup->slots, larger.slots, __ATOMIC_RELEASE);
    __atomic_store_n(&lookup->shift, larger.shift, __ATOMIC_RELEASE);
    if (use == LOOKUP_IDLE)
        lookup_clear(&old);
    return true;
}
