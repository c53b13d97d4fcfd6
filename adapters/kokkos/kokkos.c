/* The hooks that Kokkos looks up in the library that KOKKOS_TOOLS_LIBS names. */
#include "profiler/code.h"
#include "profiler/strings.h"
#include "profiler/timing.h"
#include "rts/pair_map.h"

#include <stdio.h>
#include <stdlib.h>

#define GROUP "TAU_KOKKOS"
#define HOOK(declaration)                    \
    TARRY_EXPORT void kokkosp_##declaration; \
    void kokkosp_##declaration

struct space {
    char name[64];
};

/* How the timers of one kind are named and flagged. */
struct kind {
    const char *prefix;
    uint32_t flags;
    bool may_be_type; /* a kernel with no label comes as the mangled type of its functor */
};

static const struct kind parallel_for = {"Kokkos::parallel_for ", 0, true},
                         parallel_reduce = {"Kokkos::parallel_reduce ", 0, true},
                         parallel_scan = {"Kokkos::parallel_scan ", 0, true},
                         fence = {"Kokkos::fence ", 0, false}, deep_copy = {"Kokkos::deep_copy ", 0, false},
                         region = {"", 0, false}, section = {"", TIMER_ASYNC, false},
                         marker = {"", TIMER_MARKER, false};

/* With a work tag it is "FUNCTOR/TAG". The result is from malloc. */
static char *full_name(const struct kind *kind, const char *label)
{
    bool is_type = kind->may_be_type && *label && strchr("123456789NZ", *label);
    size_t length = is_type ? strcspn(label, "/") : strlen(label);
    char *first = strndup(label, length), *name = NULL;
    const char *tag = label[length] ? code_demangle(label + length + 1) : NULL;
    if (first && asprintf(&name, "%s%s%s%s", kind->prefix, is_type ? code_demangle(first) : first,
                          tag ? "/" : "", tag ? tag : "") < 0)
        name = NULL;
    free(first);
    return name;
}

static struct pair_map timers; /* by kind and label */

static __attribute__((noinline)) tarry_timer *add_timer(const struct kind *kind, const struct name *label)
{
    RTS_KEEP_ERRNO;
    char *name = label ? full_name(kind, label->text) : NULL;
    tarry_timer *timer = profiler_timer_find(&(struct timer_spec){
        .name = name, .group_name = GROUP, .groups = tarry_group(GROUP), .flags = kind->flags});
    free(name);
    RTS_LOCKED;
    pair_map_put(&timers, (uintptr_t)kind, (uintptr_t)label, timer);
    return timer;
}

static tarry_timer *timer_for(const struct kind *kind, const char *text)
{
    const struct name *label = name_of_n(text, text ? strlen(text) : 0);
    tarry_timer *timer = pair_map_get(&timers, (uintptr_t)kind, (uintptr_t)label);
    return likely(timer) ? timer : add_timer(kind, label);
}

/* Returns the token for `end`: the timer, or 0 if it did not start. */
static uint64_t begin(const struct kind *kind, const char *label)
{
    tarry_timer *timer = timer_for(kind, label);
    if (!profiler_may_start(timer))
        return 0;
    profiler_enter(timer);
    return (uintptr_t)timer;
}

static void end(uint64_t token)
{
    if (token)
        profiler_exit((tarry_timer *)(uintptr_t)token);
}

#define BEGIN_AND_END(kind)                                                 \
    HOOK(begin_##kind(const char *label, uint32_t device, uint64_t *token)) \
    {                                                                       \
        (void)device;                                                       \
        *token = begin(&kind, label);                                       \
    }                                                                       \
    HOOK(end_##kind(uint64_t token))                                        \
    {                                                                       \
        end(token);                                                         \
    }
BEGIN_AND_END(parallel_for)
BEGIN_AND_END(parallel_reduce)
BEGIN_AND_END(parallel_scan)
BEGIN_AND_END(fence)

/* The tokens of the thread's open regions and copies, for which Kokkos keeps none. */
enum { MOST_OPEN = 1024 };
static RTS_THREAD_LOCAL struct open_tokens {
    size_t depth;
    uint64_t tokens[MOST_OPEN];
} * opened;

static void push(const struct kind *kind, const char *label)
{
    if (!opened && !(opened = rts_allocate(sizeof *opened)))
        return;
    if (opened->depth < MOST_OPEN)
        opened->tokens[opened->depth] = begin(kind, label);
    else if (opened->depth == MOST_OPEN)
        rts_warn("Kokkos regions nested deeper than %d are not measured", MOST_OPEN);
    opened->depth++;
}

static void pop(void)
{
    if (opened && opened->depth && --opened->depth < MOST_OPEN)
        end(opened->tokens[opened->depth]);
}

static void free_tokens(void)
{
    if (opened)
        rts_free(opened, sizeof *opened);
    opened = NULL;
}

HOOK(push_profile_region(const char *label))
{
    push(&region, label);
}

HOOK(pop_profile_region(void))
{
    pop();
}

enum { TEXT_SIZE = 256 };

static void count_bytes(const char *what, const char *where, uint64_t size)
{
    char name[TEXT_SIZE];
    stpcpy(stpcpy(stpcpy(name, "Kokkos bytes "), what), where);
    tarry_event_add(tarry_event_find(name), (double)size);
}

static char *append_space(char *text, const struct space *space)
{
    text = mempcpy(text, space->name, strnlen(space->name, sizeof space->name));
    *text = '\0';
    return text;
}

HOOK(begin_deep_copy(struct space to, const char *to_label, const void *to_data, struct space from,
                     const char *from_label, const void *from_data, uint64_t size))
{
    (void)to_label, (void)to_data, (void)from_label, (void)from_data;
    char route[2 * sizeof to.name + sizeof " to "];
    append_space(stpcpy(append_space(route, &from), " to "), &to);
    count_bytes("copied from ", route, size);
    push(&deep_copy, route);
}

HOOK(end_deep_copy(void))
{
    pop();
}

HOOK(allocate_data(struct space space, const char *label, const void *data, uint64_t size))
{
    (void)label, (void)data;
    char place[sizeof space.name + 1];
    append_space(place, &space);
    count_bytes("allocated in ", place, size);
}

/* Sections may overlap, so they go on a track. */
struct section {
    tarry_timer *timer;
    tarry_parent parent;
    uint64_t start; /* 0 unless it is running */
};
static struct pair_map sections;
static struct thread *section_track;

HOOK(create_profile_section(const char *label, uint32_t *id))
{
    struct section created = {.timer = timer_for(&section, label)};
    static uint32_t count;
    *id = __atomic_add_fetch(&count, 1, __ATOMIC_RELAXED);
    pair_map_keep(&sections, *id, 0, &created, sizeof created);
}

HOOK(start_profile_section(uint32_t id))
{
    struct section *found = pair_map_get(&sections, id, 0);
    if (found && profiler_may_start(found->timer)) {
        found->parent = tarry_parent_capture();
        found->start = rts_ticks();
    }
}

HOOK(stop_profile_section(uint32_t id))
{
    struct section *found = pair_map_get(&sections, id, 0);
    if (found && found->start) {
        profiler_track_record(section_track, found->parent, found->timer, found->start, rts_ticks());
        found->start = 0;
    }
}

HOOK(profile_event(const char *label))
{
    tarry_timer *timer = timer_for(&marker, label);
    if (profiler_may_start(timer))
        profiler_mark(timer);
}

HOOK(declare_metadata(const char *key, const char *value))
{
    tarry_metadata(key, value);
}

/* The settings begin with whether Kokkos is to wait for the device around each kernel. */
HOOK(request_tool_settings(uint32_t count, bool *requires_fencing))
{
    if (count && profiler_start())
        *requires_fencing = rts_settings.device_sync;
}

HOOK(init_library(int order, uint64_t version, uint32_t device_count, void *devices))
{
    (void)order, (void)version, (void)device_count, (void)devices;
    static struct observer observer = {.thread_ending = free_tokens};
    profiler_start();
    if (!section_track && (section_track = profiler_track_create("Kokkos sections")))
        profiler_observe(&observer);
}

/* Only Kokkos 3.7 and later have this overload of Kokkos::initialize. */
extern char newer_kokkos __asm__("_ZN6Kokkos10initializeERKNS_22InitializationSettingsE")
    __attribute__((weak, visibility("default")));

/* The launcher names this library under both the old variable and the new. A newer Kokkos would
 * complain of the old one, and any would end the program if a flag named another tool. */
__attribute__((constructor)) static void withdraw_variables(int argc, char **argv)
{
    const char *old = getenv("KOKKOS_PROFILE_LIBRARY"), *new = getenv("KOKKOS_TOOLS_LIBS");
    if (!old || !new || strcmp(old, new) != 0 || !strstr(old, "/libtarry.so"))
        return;
    bool has_flag = false;
    for (int i = 1; i < argc; i++)
        has_flag |= strncmp(argv[i], "--kokkos-tools-lib", strlen("--kokkos-tools-lib")) == 0;
    if (has_flag)
        unsetenv("KOKKOS_TOOLS_LIBS");
    if (has_flag || &newer_kokkos)
        unsetenv("KOKKOS_PROFILE_LIBRARY");
}
