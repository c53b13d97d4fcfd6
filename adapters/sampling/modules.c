#include "adapters/sampling/sampling.h"

#include "profiler/code.h"

enum { PAGE_BITS = 12, SLOTS = 256, MOST_VAIN_CALLS = 16 };

/* By page. An address that loses its slot is wanted again with its next sample. */
static uintptr_t wanted[SLOTS];
/* Generated code is in no module, and must not keep the heartbeat awake. */
static unsigned vain_calls;

void modules_want(uintptr_t address)
{
    if (code_listed_module(address))
        return;
    __atomic_store_n(&wanted[(address >> PAGE_BITS) % SLOTS], address, __ATOMIC_RELEASE);
    if (__atomic_load_n(&vain_calls, __ATOMIC_RELAXED) < MOST_VAIN_CALLS)
        profiler_beat_soon();
}

void modules_list_wanted(void)
{
    for (uintptr_t *slot = wanted; slot < wanted + SLOTS; slot++) {
        uintptr_t address = __atomic_load_n(slot, __ATOMIC_ACQUIRE);
        if (!address)
            continue;
        if (!profiler_note_code(address))
            __atomic_fetch_add(&vain_calls, 1, __ATOMIC_RELAXED);
        __atomic_compare_exchange_n(slot, &address, 0, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    }
}
