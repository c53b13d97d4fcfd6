/* The rules of an ordinary frame in one word, and the table that keeps them by address.
 *
 * A slot's check is its rule mixed with a hash of the address and the generation. So a slot that two threads
 * wrote at once matches no address, and neither does one from before the cache was cleared. */
#ifndef TARRY_SYMBOLS_UNWIND_CACHE_H
#define TARRY_SYMBOLS_UNWIND_CACHE_H

#include "symbols/unwind/unwind.h"

union short_rule {
    struct {
        uint64_t is_outermost : 1, is_from_fp : 1, cfa_offset : 28;
        uint64_t return_below : 17, fp_below : 17; /* words below the CFA; 0 if still in the register */
    };
    uint64_t word;
};

static inline uint64_t cache_key(uintptr_t address, uint64_t generation)
{
    return (address + 1) * UINT64_C(0x9e3779b97f4a7c15) + generation * UINT64_C(0xc2b2ae3d27d4eb4f);
}

static inline struct unwind_slot *cache_slot(struct unwind_cache *cache, uint64_t key)
{
    return &cache->slots[key >> (64 - UNWIND_CACHE_BITS)];
}

static inline bool cache_get(struct unwind_cache *cache, uint64_t key, union short_rule *rule)
{
    const struct unwind_slot *slot = cache_slot(cache, key);
    rule->word = __atomic_load_n(&slot->rule, __ATOMIC_RELAXED);
    return (__atomic_load_n(&slot->check, __ATOMIC_RELAXED) ^ rule->word) == key;
}

static inline void cache_put(struct unwind_cache *cache, uint64_t key, union short_rule rule)
{
    struct unwind_slot *slot = cache_slot(cache, key);
    __atomic_store_n(&slot->rule, rule.word, __ATOMIC_RELAXED);
    __atomic_store_n(&slot->check, key ^ rule.word, __ATOMIC_RELAXED);
}

#endif
