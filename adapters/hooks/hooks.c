/* The hooks that -finstrument-functions calls at each function's entry and exit. */
#include "profiler/code.h"
#include "profiler/economy.h"
#include "profiler/strings.h"
#include "rts/loader.h"
#include "rts/pair_map.h"

#include <dlfcn.h>
#include <errno.h>

TARRY_EXPORT void __cyg_profile_func_enter(void *address, void *call_site);
TARRY_EXPORT void __cyg_profile_func_exit(void *address, void *call_site);

/* What is at an address now. */
struct function {
    uintptr_t address;
    uint32_t timer; /* 0 if the selection file leaves it out, or it is not loaded */
    bool is_loaded;
    struct function *next; /* in its module */
};

static struct lookup functions = EMPTY_LOOKUP;
/* From a module's start to its loaded functions. */
static struct map by_module;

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

static void forget_module(uintptr_t start, uintptr_t end)
{
    (void)end;
    RTS_LOCKED;
    struct function *function = (struct function *)map_get(&by_module, start);
    if (!function)
        return;
    map_set(&by_module, start, 0);
    economy_forget_shortcuts();
    for (; function; function = function->next) {
        __atomic_store_n(&function->is_loaded, false, __ATOMIC_RELAXED);
        __atomic_store_n(&function->timer, 0, __ATOMIC_RELAXED);
    }
}

/* A function keeps its timer when its library comes back. 0 if it is left out. */
static uint32_t timer_for(uintptr_t address)
{
    static struct pair_map slots;
    static tarry_timer *const empty;
    uint32_t module = profiler_note_code(address);
    tarry_timer **slot = pair_map_get(&slots, address, module);
    if (!slot && (!code_is_selected(address) ||
                  !(slot = pair_map_keep(&slots, address, module, &empty, sizeof empty))))
        return 0;
    struct timer_spec spec = {.groups = TARRY_GROUP_DEFAULT, .flags = TIMER_COMPILED, .address = address};
    return profiler_timer_id(profiler_timer_create(slot, &spec));
}

static void remember(uintptr_t address, uint32_t timer, uintptr_t module_start)
{
    RTS_LOCKED;
    struct function *function = (struct function *)find(address);
    if (!function) {
        if (!lookup_make_room(&functions, hash_of, LOOKUP_SHARED) ||
            !(function = rts_allocate(sizeof *function))) {
            profiler_out_of_memory();
            return;
        }
        function->address = address;
        lookup_add(&functions, function, hash_of(function));
    }
    if (function->is_loaded)
        return;
    function->next = (struct function *)map_get(&by_module, module_start);
    map_set(&by_module, module_start, (uintptr_t)function);
    __atomic_store_n(&function->timer, timer, __ATOMIC_RELAXED);
    __atomic_store_n(&function->is_loaded, true, __ATOMIC_RELEASE);
}

/* NULL if the function cannot be measured now. */
static const struct function *add(uintptr_t address)
{
    static RTS_THREAD_LOCAL bool is_adding; /* naming it may call the program's own malloc */
    if (is_adding || rts_own_work)
        return NULL;
    /* Only dladdr knows a library while dlopen runs its ifunc resolvers. */
    struct loaded_module module = {0};
    if ((!loader_find(address, &module) && dladdr((void *)address, &(Dl_info){0})) || !profiler_start())
        return NULL;
    is_adding = true;
    remember(address, timer_for(address), module.start);
    is_adding = false;
    return find(address);
}

static __attribute__((noinline)) void enter_new(uintptr_t address)
{
    static struct observer observer = {.unloaded = forget_module};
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
    uint32_t timer = likely(function) ? __atomic_load_n(&function->timer, __ATOMIC_RELAXED) : 0;
    if (unlikely(!timer || !functions_may_start())) {
        profiler_release(top);
        /* Another thread may have added it meanwhile. */
        if (!timer &&
            (!function || !__atomic_load_n(&function->is_loaded, __ATOMIC_ACQUIRE) || function->timer))
            enter_new(address);
        return;
    }
    struct image_node *node = timing_find_child(top, timer);
    if (node && node->flags & NODE_ECONOMY) {
        economy_add_shortcut(top, address, node);
        economy_enter(top, node, timer, address);
    } else {
        profiler_enter_other(top, timer, node);
    }
}

/* Instrumented ifunc resolvers call the hooks before there is thread-local data, or even a thread pointer,
 * and perhaps before this library is relocated. */
static bool is_set_up;

__attribute__((constructor(101))) static void note_set_up(void)
{
    __atomic_store_n(&is_set_up, true, __ATOMIC_RELAXED);
}

/* Other libraries' constructors may come before that one, and are measured. Each test makes the next safe. */
UNSANITIZED static __attribute__((noinline, cold)) void enter_early(void *address)
{
    char **volatile name = &program_invocation_name; /* NULL before relocation; libc's start fills it in */
    if (!name || !*name || !**name)
        return;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (profiler_self.top != NO_FRAME && !profiler_is_running()) /* dlopen copies the initial values last */
        return;
    note_set_up();
    enter_new((uintptr_t)address);
}

HOT_INLINE bool is_too_early(void)
{
    bool is_early = !__atomic_load_n(&is_set_up, __ATOMIC_RELAXED);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    return unlikely(is_early);
}

void __cyg_profile_func_enter(void *address, void *call_site)
{
    (void)call_site;
    if (is_too_early()) {
        enter_early(address);
        return;
    }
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
    if (is_too_early())
        return;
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
