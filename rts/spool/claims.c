#include "rts/spool/spool.h"

#define LOW_HALF UINT64_C(0xffffffff)
/* Of a family's slot. Context 0 has a bit of its own, so that it can be given back after children took
 * theirs. */
#define HAS_HEAD UINT64_C(0x80000000)
#define LAST_CONTEXT (HAS_HEAD - 1)

/* The slot whose high half is the key's, which is taken if need be. In a full table keys share one. */
static uint64_t *find_slot(uint64_t *slots, size_t count, uint64_t key, bool *is_new)
{
    uint64_t mark = (key | UINT64_C(1) << 63) & ~LOW_HALF;
    for (size_t step = 0; step < count; step++) {
        uint64_t *slot = &slots[(key + step) % count], seen = 0;
        *is_new = __atomic_compare_exchange_n(slot, &seen, mark, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
        if (*is_new || (seen & ~LOW_HALF) == mark)
            return slot;
    }
    return &slots[key % count];
}

static uint64_t *family_slot(uint64_t family)
{
    return find_slot(spool_hub->families, COUNT_OF(spool_hub->families), family, &(bool){false});
}

uint32_t spool_claim_context(uint64_t family, uint32_t least)
{
    uint64_t *slot = family_slot(family);
    if (!least && !(__atomic_fetch_or(slot, HAS_HEAD, __ATOMIC_RELAXED) & HAS_HEAD))
        return 0;
    uint64_t seen = __atomic_load_n(slot, __ATOMIC_RELAXED);
    uint32_t context;
    do
        context = (seen & LAST_CONTEXT) < least ? least : (uint32_t)(seen & LAST_CONTEXT) + 1;
    while (!__atomic_compare_exchange_n(slot, &seen, (seen & ~LAST_CONTEXT) | context, true, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED));
    return context;
}

void spool_return_context(uint64_t family, uint32_t context)
{
    uint64_t *slot = family_slot(family), rest = __atomic_load_n(slot, __ATOMIC_RELAXED) & ~LAST_CONTEXT;
    if (context)
        __atomic_compare_exchange_n(slot, &(uint64_t){rest | context}, rest | (context - 1), false,
                                    __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    else
        __atomic_and_fetch(slot, ~HAS_HEAD, __ATOMIC_RELAXED);
}

bool spool_claim_saying(uint64_t hash)
{
    bool is_new;
    find_slot(spool_hub->said, COUNT_OF(spool_hub->said), hash, &is_new);
    return is_new;
}

uint32_t spool_claim_trace_number(void)
{
    return __atomic_add_fetch(&spool_hub->traces, 2, __ATOMIC_RELAXED) | 1;
}
