#include "adapters/sampling/sampling.h"

#include "format/checksum.h"
#include "format/sampling.h"
#include "profiler/code.h"
#include "rts/pair_map.h"
#include "rts/signals/stacks.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <string.h>

enum { HANDLER_FRAMES = 8 };

static struct pair_map chains; /* from the hash and count of addresses to their record */
static uint32_t chain_count, unwinder_module;

/* The first backtrace loads the unwinder, which a handler must not do. */
void callers_start(void)
{
    if (unwinder_module)
        return;
    RTS_OWN_WORK;
    void *frame;
    backtrace(&frame, 1);
    void *unwinder = dlopen("libgcc_s.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (unwinder)
        unwinder_module = profiler_note_code((uintptr_t)dlsym(unwinder, "_Unwind_Backtrace"));
}

static const struct image_callers *add_chain(uint64_t hash, void *const *addresses, uint32_t count)
{
    RTS_LOCKED;
    struct image_callers *chain = pair_map_get(&chains, hash, count);
    if (chain)
        return chain;
    if (chain_count == MAX_CALLER_CHAINS) {
        rts_warn("samples past %d different stacks are recorded without their callers", MAX_CALLER_CHAINS);
        return NULL;
    }
    struct image_callers head = {.record.kind = IMAGE_CALLERS, .count = count};
    if (!(chain = profiler_append(&head, sizeof head, sizeof head + count * sizeof head.addresses[0])))
        return NULL;
    for (uint32_t i = 0; i < count; i++) {
        chain->addresses[i] = (uintptr_t)addresses[i];
        profiler_note_code((uintptr_t)addresses[i]);
    }
    __atomic_store_n(&chain->number, ++chain_count, __ATOMIC_RELEASE);
    pair_map_put(&chains, hash, count, chain);
    return chain;
}

uint32_t callers_record(const ucontext_t *context)
{
    uintptr_t address = interrupted_address(context);
    /* While an exception is in flight, the unwinder rewrites the frames that it would have to read. */
    if (!unwinder_module || code_listed_module(address) == unwinder_module)
        return 0;
    void *frames[HANDLER_FRAMES + MAX_CALLERS];
    int depth = backtrace(frames, COUNT_OF(frames)), first = 0;
    while (first < depth && (uintptr_t)frames[first++] != address)
        continue;
    uint32_t count = depth - first < MAX_CALLERS ? (uint32_t)(depth - first) : MAX_CALLERS;
    if (!count)
        return 0;
    uint64_t hash = XXH3_64bits(frames + first, count * sizeof frames[0]);
    const struct image_callers *chain = pair_map_get(&chains, hash, count);
    if (!chain)
        chain = add_chain(hash, frames + first, count);
    return chain ? chain->number : 0;
}

void callers_forked(void)
{
    chains = (struct pair_map){0};
    chain_count = 0;
}
