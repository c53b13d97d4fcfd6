/* Finds the real OpenMP runtime. All its entry points are looked up at once, by the thread that meets
 * the first region: that thread may hold the loader's lock while the others work. */
#include "adapters/openmp/gomp.h"
#include "adapters/openmp/team.h"
#include "rts/pair_map.h"

#include <stdlib.h>

#define LIBGOMP "libgomp.so.1"

RTS_THREAD_LOCAL const struct gomp *gomp_of_thread;

static const struct gomp *global;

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
    dlerror(); /* the failed look-ups are not the program's */
    if (is_global)
        __atomic_store_n(&global, gomp, __ATOMIC_RELEASE);
    return gomp;
}

const struct gomp *gomp_for_code(const void *address)
{
    static struct pair_map by_code;
    uint64_t generation = team_code_generation();
    const struct gomp *gomp = pair_map_get(&by_code, (uintptr_t)address, generation);
    if (gomp || (gomp = __atomic_load_n(&global, __ATOMIC_ACQUIRE)))
        return gomp;
    gomp = find(address);
    RTS_LOCKED;
    pair_map_put(&by_code, (uintptr_t)address, generation, (void *)gomp);
    return gomp;
}
