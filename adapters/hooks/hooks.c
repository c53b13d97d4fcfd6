/* The hooks that -finstrument-functions calls at each function's entry and exit. */
#include "profiler/code.h"
#include "profiler/economy.h"
#include "profiler/strings.h"

TARRY_EXPORT void __cyg_profile_func_enter(void *address, void *call_site);
TARRY_EXPORT void __cyg_profile_func_exit(void *address, void *call_site);

struct function {
    uintptr_t address; /* 0 once its library is unloaded */
    uint32_t timer;    /* 0 if the selection file leaves it out */
};

static struct lookup functions = EMPTY_LOOKUP;

static uint64_t hash_of(const void *function)
{
    return lookup_spread(((const struct function *)function)->address);
}

HOT_INLINE const struct function *find(uintptr_t address)
{
    const struct function *function;
    LOOKUP_FIND(function, &functions, lookup_spread(address), function->address == address);
    return function;
}

static void forget_range(uintptr_t start, uintptr_t end)
{
    RTS_LOCKED;
    economy_forget_shortcuts();
    for (uint64_t slot = 0; slot <= UINT64_MAX >> functions.shift; slot++) {
        struct function *function = functions.slots[slot];
        if (function && start <= function->address && function->address < end)
            __atomic_store_n(&function->address, 0, __ATOMIC_RELAXED);
    }
}

/* NULL if the function cannot be measured now. */
static const struct function *add(uintptr_t address)
{
    static RTS_THREAD_LOCAL bool is_adding; /* naming it may call the program's own malloc */
    if (is_adding || rts_own_work || !profiler_start())
        return NULL;
    is_adding = true;
    bool is_selected = code_is_selected(address);
    profiler_note_code(address);
    RTS_LOCKED;
    is_adding = false;
    struct function *function = (struct function *)find(address);
    if (function)
        return function;
    if (!lookup_make_room(&functions, hash_of, LOOKUP_SHARED) || !(function = rts_allocate(sizeof *function)))
        return profiler_out_of_memory();
    struct timer_spec spec = {.groups = TARRY_GROUP_DEFAULT, .flags = TIMER_COMPILED, .address = address};
    *function =
        (struct function){address, is_selected ? profiler_timer_id(profiler_timer_create(NULL, &spec)) : 0};
    lookup_add(&functions, function, hash_of(function));
    return function;
}

static __attribute__((noinline)) void enter_new(uintptr_t address)
{
    static struct observer observer = {.unloaded = forget_range};
    static bool is_observing;
    if (!__atomic_exchange_n(&is_observing, true, __ATOMIC_RELAXED))
        profiler_observe(&observer);
    const struct function *function = add(address);
    if (function && function->timer)
        tarry_timer_start(&timer_numbered(function->timer)->handle);
}

HOT_INLINE bool functions_may_start(void)
{
    return __atomic_load_n(&tarry_gate.starting, __ATOMIC_RELAXED) & TARRY_GROUP_DEFAULT;
}

/* The thread is held, and is released. */
static __attribute__((noinline)) void enter_other(uintptr_t address, struct image_frame *top)
{
    const struct function *function = find(address);
    if (unlikely(!function || !function->timer || !functions_may_start())) {
        profiler_release(top);
        if (!function)
            enter_new(address);
        return;
    }
    struct image_node *node = timing_find_child(top, function->timer);
    if (node && node->flags & NODE_ECONOMY) {
        economy_add_shortcut(top, address, node);
        economy_enter(top, node, function->timer, address);
    } else {
        profiler_enter_other(top, function->timer, node);
    }
}

void __cyg_profile_func_enter(void *address, void *call_site)
{
    (void)call_site;
    struct image_frame *top = profiler_hold();
    const struct shortcut *known = &profiler_self.shortcuts[economy_shortcut_place(top, (uintptr_t)address)];
    if (likely(known->function == (uintptr_t)address && known->caller == top->node &&
               known->node->flags & NODE_ECONOMY && functions_may_start()))
        economy_enter(top, known->node, known->timer, (uintptr_t)address);
    else
        enter_other((uintptr_t)address, top);
}

static __attribute__((noinline)) void exit_other(uintptr_t address)
{
    const struct function *function = find(address);
    if (function && function->timer)
        tarry_timer_stop(&timer_numbered(function->timer)->handle);
}

void __cyg_profile_func_exit(void *address, void *call_site)
{
    (void)call_site;
    struct image_frame *top = profiler_self.top;
    if (unlikely(!(top->timer & FRAME_ESTIMATED) || top->function != (uintptr_t)address ||
                 !economy_exit(top)))
        exit_other((uintptr_t)address);
}

/* The names by which the compiler wrappers bind a shared library to these hooks. */
TARRY_EXPORT void __wrap___cyg_profile_func_enter(void *, void *)
    __attribute__((alias("__cyg_profile_func_enter")));
TARRY_EXPORT void __wrap___cyg_profile_func_exit(void *, void *)
    __attribute__((alias("__cyg_profile_func_exit")));
