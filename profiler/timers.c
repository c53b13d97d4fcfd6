#include "profiler/timers.h"

#include "groups/selection.h"
#include "profiler/code.h"
#include "profiler/strings.h"
#include "rts/arena.h"

struct roster all_timers;

/* In no group, so it never starts. */
static struct timer no_timer;

static void fill_record(const struct timer *timer)
{
    struct image_timer *record = timer->record;
    *record = (struct image_timer){record->record,
                                   name_id(timer->full_name),
                                   name_id(timer->group),
                                   timer->file,
                                   timer->backend,
                                   timer->flags,
                                   timer->line};
    if (timer->flags & TIMER_COMPILED)
        *(struct image_timer_code *)(record + 1) = timer->code;
}

static bool store(struct timer *timer)
{
    size_t size = sizeof *timer->record + (timer->flags & TIMER_COMPILED ? sizeof timer->code : 0);
    timer->record = arena_reserve(IMAGE_TIMER, size);
    if (!timer->record)
        return false;
    fill_record(timer);
    arena_commit();
    return true;
}

/* NULL if memory ran out. */
static struct name *full_name_of(const char *name, const char *type)
{
    name = name ? name : "(null)";
    if (!type || !*type)
        return name_intern(name, strlen(name));
    char buffer[256];
    size_t length = strlen(name) + 1 + strlen(type);
    char *text = length < sizeof buffer ? buffer : rts_allocate(length + 1);
    if (!text)
        return profiler_out_of_memory();
    stpcpy(stpcpy(stpcpy(text, name), " "), type);
    struct name *full_name = name_intern(text, length);
    if (text != buffer)
        rts_free(text, length + 1);
    return full_name;
}

static image_string_id optional_string(const char *text)
{
    return text && *text ? profiler_string_of(text) : 0;
}

/* As in TAU, a selection file chooses among the program's routines and leaves MPI alone. */
static bool is_excluded(const struct name *full_name, const struct timer_spec *spec)
{
    return !(spec->flags & (TIMER_MPI | TIMER_IO | TIMER_COMPILED | TIMER_PARAMETER | TIMER_IDLE)) &&
           all_timers.count && selection_is_active() &&
           !selection_keeps(full_name->text, spec->file ? spec->file : "");
}

/* Under the lock. */
static struct timer *add(struct name *full_name, const struct timer_spec *spec, uint32_t module)
{
    if (all_timers.count == IMAGE_MAX_TIMERS) {
        rts_warn("timers past the limit of %d are not measured", IMAGE_MAX_TIMERS);
        return &no_timer;
    }
    struct timer *timer = full_name && roster_make_room(&all_timers) ? rts_allocate(sizeof *timer) : NULL;
    if (timer) {
        bool excluded = is_excluded(full_name, spec), has_type = spec->type && *spec->type;
        *timer = (struct timer){
            .handle.groups = excluded ? 0 : spec->groups,
            .id = all_timers.count + 1,
            .flags = spec->flags,
            .full_name = full_name,
            .name = has_type ? name_of(spec->name, "(null)") : full_name,
            .type = has_type ? name_of(spec->type, "") : NULL,
            .group = name_of(spec->group_name, "TAU_DEFAULT"),
            .code = {spec->address, module, 0},
            .file = optional_string(spec->file),
            .backend = optional_string(spec->backend),
            .line = spec->line,
            .excluded = excluded,
        };
    }
    if (!timer || (arena_header() && !store(timer))) {
        rts_free(timer, sizeof *timer);
        profiler_out_of_memory();
        return &no_timer;
    }
    roster_add(&all_timers, timer);
    return timer;
}

static bool add_root(void)
{
    static const struct timer_spec root = {.group_name = "TAU_UTILITY", .groups = TARRY_GROUP_DEFAULT};
    return all_timers.count || add(name_of(IMAGE_ROOT_NAME, ""), &root, 0)->id;
}

bool timers_store_all(void)
{
    for (uint32_t id = 1; id <= all_timers.count; id++)
        if (!store(timer_numbered(id)))
            return false;
    return add_root();
}

/* Of two threads that race to fill the slot, one makes the timer. */
static struct timer *fill_slot(struct timer **slot, struct name *full_name, const struct timer_spec *spec)
{
    profiler_start();
    uint32_t module = spec->flags & TIMER_COMPILED ? profiler_note_code(spec->address) : 0;
    RTS_LOCKED;
    if (*slot)
        return *slot;
    if (!full_name)
        full_name = full_name_of(spec->flags & TIMER_COMPILED && !spec->name ? "" : spec->name, spec->type);
    struct timer *timer = add_root() ? add(full_name, spec, module) : &no_timer;
    if (full_name && slot == &full_name->timer)
        full_name->timer_id = timer->id;
    __atomic_store_n(slot, timer, __ATOMIC_RELEASE);
    return timer;
}

tarry_timer *profiler_timer_create(tarry_timer **slot, const struct timer_spec *spec)
{
    struct timer *own = NULL;
    tarry_timer *made = slot ? __atomic_load_n(slot, __ATOMIC_ACQUIRE) : NULL;
    return made ? made : &fill_slot(slot ? (struct timer **)slot : &own, NULL, spec)->handle;
}

struct timer *timer_find_named(struct name *full_name, const struct timer_spec *spec)
{
    struct timer *timer = full_name ? __atomic_load_n(&full_name->timer, __ATOMIC_ACQUIRE) : &no_timer;
    return timer ? timer : fill_slot(&full_name->timer, full_name, spec);
}

tarry_timer *profiler_timer_find(const struct timer_spec *spec)
{
    return &timer_find_named(full_name_of(spec->name, spec->type), spec)->handle;
}

static struct timer_spec spec_of(const char *name, const char *type, tarry_groups groups,
                                 const char *group_name, unsigned flags)
{
    return (struct timer_spec){.name = name,
                               .type = type,
                               .group_name = group_name,
                               .groups = groups,
                               .flags = flags & TARRY_PHASE ? TIMER_PHASE : 0};
}

tarry_timer *tarry_timer_create(tarry_timer **slot, const char *name, const char *type, tarry_groups groups,
                                const char *group_name, unsigned flags)
{
    struct timer_spec spec = spec_of(name, type, groups, group_name, flags);
    return profiler_timer_create(slot, &spec);
}

tarry_timer *tarry_timer_find(const char *name, const char *type, tarry_groups groups, const char *group_name,
                              unsigned flags)
{
    struct timer_spec spec = spec_of(name, type, groups, group_name, flags);
    return profiler_timer_find(&spec);
}

static const char *text_of(const struct name *name)
{
    return name ? name->text : "";
}

void tarry_timer_relabel(tarry_timer *handle, const char *name, const char *type, const char *group_name)
{
    struct timer *timer = timer_of(handle);
    RTS_LOCKED;
    name = name ? name : text_of(timer->name);
    type = type ? type : text_of(timer->type);
    struct name *full_name = timer->id ? full_name_of(name, type) : NULL;
    if (!full_name)
        return;
    __atomic_store_n(&timer->full_name, full_name, __ATOMIC_RELEASE);
    timer->name = name_of(name, "");
    timer->type = name_of(type, "");
    timer->group = name_of(group_name, text_of(timer->group));
    if (timer->record)
        fill_record(timer);
}

void tarry_timer_set_groups(tarry_timer *handle, tarry_groups groups)
{
    if (timer_of(handle)->id && !timer_of(handle)->excluded)
        __atomic_store_n(&handle->groups, groups, __ATOMIC_RELAXED);
}

struct tarry_timer_labels tarry_timer_describe(const tarry_timer *handle)
{
    const struct timer *timer = timer_of(handle);
    if (timer->flags & TIMER_COMPILED && !timer->full_name->length)
        code_name_timers();
    RTS_LOCKED;
    return (struct tarry_timer_labels){text_of(timer->name), text_of(timer->type), text_of(timer->full_name),
                                       text_of(timer->group), timer->id - 1};
}

tarry_timer *tarry_timer_by_id(unsigned id)
{
    return id < roster_count(&all_timers) ? &timer_numbered(id + 1)->handle : NULL;
}
