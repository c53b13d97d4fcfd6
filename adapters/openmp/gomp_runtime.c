/* Finds the real OpenMP runtime. All its entry points are looked up at once, by the thread that meets
 * the first region: that thread may hold the loader's lock while the others work. */
#include "adapters/openmp/gomp.h"
#include "profiler/profiler.h"
#include "rts/loader.h"
#include "rts/pair_map.h"

#include <stdlib.h>

#define LIBGOMP "libgomp.so.1"

RTS_THREAD_LOCAL const struct gomp *gomp_of_thread;

static const struct gomp *global;
/* For the modules that came while there was no global runtime, by where they start. */
static struct map by_module;
static bool is_any_local;

/* Opens the file that holds `address`, which then stays loaded. */
static void *open_holder(const void *address)
{
    Dl_info holder;
    return address && dladdr(address, &holder) ? dlopen(holder.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
}

/* NULL if neither the file nor its dependencies have a runtime, other than Tarry's stand-ins. */
static void *open_runtime_of(const void *code)
{
    void *user = open_holder(code);
    void *runtime = user ? open_holder(dlsym(user, "GOMP_critical_end")) : NULL;
    if (user)
        NEXT(dlclose)(user);
    return runtime;
}

static const struct gomp *describe(void *library)
{
    static struct pair_map runtimes;
    struct gomp gomp = {.has_ompt = dlsym(library, "__kmpc_fork_call") != NULL};
#define LOOK_UP(name) gomp.name = (__typeof__(gomp.name))dlsym(library, #name);
    GOMP_FUNCTIONS(LOOK_UP)
    const struct gomp *kept = pair_map_keep(&runtimes, (uintptr_t)library, 0, &gomp, sizeof gomp);
    static struct gomp spare; /* for when memory has run out */
    if (!kept)
        spare = gomp;
    return kept ? kept : &spare;
}

static const struct gomp *find(const void *code)
{
    RTS_OWN_WORK;
    RTS_KEEP_DLERROR;
    void *library = open_holder(dlsym(RTLD_DEFAULT, "GOMP_critical_end"));
    bool is_global = library;
    if (!library)
        library = open_runtime_of(code);
    /* A linker that found all it needed in Tarry may have dropped libgomp. */
    if (!library && !(library = dlopen(LIBGOMP, RTLD_NOW))) {
        rts_warn("the program needs an OpenMP runtime, so link it with -fopenmp: %s", dlerror());
        abort();
    }
    const struct gomp *gomp = describe(library);
    if (is_global)
        __atomic_store_n(&global, gomp, __ATOMIC_RELEASE);
    return gomp;
}

static void forget_module(uintptr_t start, uintptr_t end)
{
    (void)end;
    if (map_get(&by_module, start))
        map_set(&by_module, start, 0);
}

const struct gomp *gomp_for_code(const void *address)
{
    const struct gomp *common = __atomic_load_n(&global, __ATOMIC_ACQUIRE);
    if (likely(common && !__atomic_load_n(&is_any_local, __ATOMIC_RELAXED)))
        return common;
    struct loaded_module module;
    uintptr_t key = loader_find((uintptr_t)address, &module) ? module.start : UINTPTR_MAX;
    const struct gomp *gomp = (const struct gomp *)map_get(&by_module, key);
    if (gomp || common)
        return gomp ? gomp : common;
    gomp = find(address);
    if (gomp == __atomic_load_n(&global, __ATOMIC_ACQUIRE))
        return gomp;
    static struct observer observer = {.unloaded = forget_module};
    if (!__atomic_exchange_n(&is_any_local, true, __ATOMIC_RELAXED))
        profiler_observe(&observer);
    profiler_note_code((uintptr_t)address); /* only of listed modules is the unloading told */
    map_set(&by_module, key, (uintptr_t)gomp);
    return gomp;
}
