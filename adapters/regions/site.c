/* Sites, back ends and the settings that bear on all regions. */
#include "adapters/regions/region.h"
#include "rts/pair_map.h"

#include <pthread.h>
#include <string.h>

#define LIBRARY_GROUP "LIBRARY"
#define ALL_KINDS \
    (TARRY_KIND_FUNCTION | TARRY_KIND_BLOCK | TARRY_KIND_WRAPPER | TARRY_KIND_CALL | TARRY_KIND_MARKER)

struct region_policy region_policy;

static void set_limits(unsigned library_depth, unsigned children)
{
    __atomic_store_n(&region_policy.library_depth, library_depth, __ATOMIC_RELAXED);
    __atomic_store_n(&region_policy.children, children, __ATOMIC_RELAXED);
    __atomic_store_n(&region_policy.has_limits, library_depth || children, __ATOMIC_RELAXED);
}

static unsigned limit_of(long setting)
{
    return setting < 0 || setting > UINT32_MAX ? 0 : (unsigned)setting;
}

static void start_once(void)
{
    static struct observer observer = {.thread_ending = region_stack_release};
    profiler_observe(&observer);
    if (!profiler_start())
        return;
    set_limits(limit_of(rts_settings.region_depth), limit_of(rts_settings.region_children));
    const struct forwarder *forwarder =
        rts_settings.itt_forward ? rts_plugin("itt", "tarry_itt_forwarder") : NULL;
    if (forwarder && forwarder->connect())
        region_policy.forwarder = forwarder;
}

void regions_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static RTS_THREAD_LOCAL bool is_starting; /* a collector, as it loads, may run the program's regions */
    if (is_starting)
        return;
    RTS_KEEP_ERRNO;
    is_starting = true;
    pthread_once(&once, start_once);
    is_starting = false;
}

void tarry_region_limits(unsigned library_depth, unsigned children)
{
    regions_start();
    set_limits(library_depth, children);
}

static struct backend *find_backend(const char *name)
{
    static struct pair_map backends;
    image_string_id id = profiler_string_of(name);
    return id ? pair_map_keep(&backends, id, 0, &(struct backend){0}, sizeof(struct backend)) : NULL;
}

void tarry_backend_set_wait(const char *name, void (*wait)(void *data), void *data)
{
    struct backend *backend = find_backend(name);
    RTS_LOCKED;
    if (backend)
        *backend = (struct backend){wait, data};
}

static struct timer_spec describe(const char *name, unsigned flags, uint32_t timer_flags)
{
    bool in_library = flags & TARRY_IN_LIBRARY;
    timer_flags |= (flags & TARRY_KIND_FUNCTION  ? TIMER_FUNCTION
                    : flags & TARRY_KIND_WRAPPER ? TIMER_WRAPPER
                    : flags & TARRY_KIND_CALL    ? TIMER_WRAPPED_CALL
                    : flags & TARRY_KIND_MARKER  ? TIMER_MARKER
                    : flags & TARRY_KIND_BLOCK   ? TIMER_BLOCK
                                                 : 0);
    return (struct timer_spec){.name = name,
                               .group_name = in_library ? LIBRARY_GROUP : "TAU_USER",
                               .groups = in_library ? tarry_group(LIBRARY_GROUP) : TARRY_GROUP_USER,
                               .flags = timer_flags | (in_library ? TIMER_LIBRARY : 0)};
}

struct tarry_site region_shared_site(const char *name, unsigned flags, const char *group,
                                     uint32_t timer_flags)
{
    regions_start();
    struct timer_spec spec = describe(name, flags, timer_flags);
    if (group)
        spec.group_name = group;
    return (struct tarry_site){.timer = profiler_timer_find(&spec), .flags = flags};
}

static tarry_site *create(tarry_site **slot, const char *name, unsigned flags, const char *backend,
                          const char *file, int line, uint32_t timer_flags)
{
    static struct tarry_site unmeasured;
    tarry_site *existing = __atomic_load_n(slot, __ATOMIC_ACQUIRE);
    if (existing)
        return existing;
    regions_start();
    if (!(flags & ALL_KINDS) && !timer_flags)
        flags |= TARRY_KIND_BLOCK;
    struct timer_spec spec = describe(name, flags, timer_flags);
    spec.backend = backend;
    spec.file = file;
    spec.line = line > 0 ? (uint32_t)line : 0;
    struct tarry_site site = {.flags = flags,
                              .backend = rts_settings.device_sync ? find_backend(backend) : NULL};
    if (region_policy.forwarder)
        site.forwarded = region_policy.forwarder->name(name ? name : "(null)");
    site.is_plain = !site.backend && !site.forwarded && !(flags & TARRY_SKIP_NESTED);

    RTS_LOCKED;
    if (*slot)
        return *slot;
    tarry_site *made = rts_allocate(sizeof *made);
    if (made) {
        profiler_timer_create(&site.timer, &spec);
        *made = site;
    }
    __atomic_store_n(slot, made ? made : &unmeasured, __ATOMIC_RELEASE);
    return *slot;
}

tarry_site *tarry_site_create(tarry_site **slot, const char *name, unsigned flags, const char *backend,
                              const char *file, int line)
{
    return create(slot, name, flags, backend, file, line, 0);
}

tarry_site *tarry_span_site_create(tarry_site **slot, const char *name, unsigned flags, const char *backend,
                                   const char *file, int line)
{
    return create(slot, name, flags, backend, file, line, TIMER_ASYNC);
}
