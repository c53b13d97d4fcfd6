#include "adapters/sampling/sampling.h"

#include "adapters/sampling/own_stack.h"
#include "format/checksum.h"
#include "format/sampling.h"
#include "profiler/code.h"
#include "rts/pair_map.h"

static struct pair_map chains; /* from the hash of the addresses, and whether they are all, to their record */
static uint32_t chain_count;

void callers_unloaded(uintptr_t start, uintptr_t end)
{
    (void)start, (void)end;
    own_stack_forget_code();
}

void callers_start(void)
{
    static bool is_prepared;
    if (is_prepared)
        return;
    is_prepared = true;
    RTS_OWN_WORK;
    own_stack_prepare(profiler_note_code);
}

static const struct image_callers *add_chain(uint64_t hash, const uintptr_t *addresses, uint16_t count,
                                             bool is_whole)
{
    RTS_LOCKED;
    struct image_callers *chain = pair_map_get(&chains, hash, is_whole);
    if (chain)
        return chain;
    if (chain_count == MAX_CALLER_CHAINS) {
        rts_warn("samples past %d different stacks are recorded without their callers", MAX_CALLER_CHAINS);
        return NULL;
    }
    struct image_callers head = {.record.kind = IMAGE_CALLERS, .count = count, .is_whole = is_whole};
    if (!(chain = profiler_append(&head, sizeof head, sizeof head + count * sizeof head.addresses[0])))
        return NULL;
    for (uint32_t i = 0; i < count; i++)
        chain->addresses[i] = addresses[i];
    __atomic_store_n(&chain->number, ++chain_count, __ATOMIC_RELEASE);
    pair_map_put(&chains, hash, is_whole, chain);
    return chain;
}

uint32_t callers_record(const ucontext_t *context)
{
    struct unwind_frame interrupted = unwind_frame_of(context);
    uintptr_t addresses[MAX_CALLERS];
    struct unwind_result walk = own_stack_walk(&interrupted, addresses, MAX_CALLERS);
    if (!walk.count)
        return 0;
    for (size_t i = 0; i < walk.count; i++)
        addresses[i] = code_lasting_address(addresses[i] - 1) + 1;
    uint64_t hash = XXH3_64bits(addresses, walk.count * sizeof addresses[0]);
    bool is_whole = walk.end == UNWIND_WHOLE;
    const struct image_callers *chain = pair_map_get(&chains, hash, is_whole);
    if (!chain)
        chain = add_chain(hash, addresses, (uint16_t)walk.count, is_whole);
    return chain ? chain->number : 0;
}

void callers_forked(void)
{
    chains = (struct pair_map){0};
    chain_count = 0;
}
