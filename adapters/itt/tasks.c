/* Tasks are regions, in a group named after their domain. */
#include "adapters/itt/collector.h"

#include <dlfcn.h>
#include <link.h>

static void task_ended(void *known, uint64_t ticks)
{
    (void)ticks;
    recent_release(known);
}

static unsigned owner_of(const void *code)
{
    Dl_info place;
    struct link_map *module;
    return dladdr1(code, &place, (void **)&module, RTLD_DL_LINKMAP) && *module->l_name ? TARRY_IN_LIBRARY : 0;
}

/* `caller` tells whether the application or a library owns the task. */
__attribute__((noinline)) static const struct tarry_site *make_site(struct pair_map *sites,
                                                                    const itt_domain *domain, const void *key,
                                                                    const char *name, unsigned kind,
                                                                    const void *caller)
{
    static const struct tarry_site unmeasured;
    RTS_KEEP_ERRNO;
    struct tarry_site initial =
        region_shared_site(name, kind | owner_of(caller), domain ? domain->name : "ITT", 0);
    initial.ended = task_ended;
    const struct tarry_site *site =
        pair_map_keep(sites, (uintptr_t)domain, (uintptr_t)key, &initial, sizeof initial);
    return site ? site : &unmeasured;
}

static const struct tarry_site *site_of(struct pair_map *sites, const itt_domain *domain, itt_string *name,
                                        unsigned kind, const void *caller)
{
    const struct tarry_site *site = pair_map_get(sites, (uintptr_t)domain, (uintptr_t)name);
    return likely(site) ? site : make_site(sites, domain, name, text_of(name), kind, caller);
}

static tarry_parent path_if_foreign(struct known_id known)
{
    return known.thread != profiler_self.thread ? known.path : 0;
}

tarry_parent tasks_foreign_path(itt_id id)
{
    if (itt_is_null(id))
        return 0;
    struct known_id task = recent_find(IDS_OF_TASKS, id);
    return path_if_foreign(task.key ? task : recent_find(IDS_OF_GROUPS, id));
}

static void mark_as_foreign(void)
{
    struct open_region *region = region_innermost();
    if (region)
        region->state |= REGION_FOREIGN;
}

/* A task goes under its parent's path, or that of the group which has its id, if another thread has it. */
static void begin(const struct tarry_site *site, itt_id id, itt_id parent_id)
{
    bool has_id = !itt_is_null(id);
    tarry_parent parent = has_id ? path_if_foreign(recent_find(IDS_OF_GROUPS, id)) : 0;
    if (!parent)
        parent = tasks_foreign_path(parent_id);
    if (parent)
        tarry_parent_adopt(parent);
    if (has_id)
        relations_task_began(id, site->timer);

    uint64_t start;
    struct open_region *region = region_begin(site, &start);
    if (!region) {
        if (parent)
            tarry_parent_release();
        return;
    }
    region->state |= REGION_FOREIGN | (parent ? REGION_ADOPTED : 0);
    if (has_id && region->state & REGION_TIMED)
        region->data = recent_hold(IDS_OF_TASKS, id,
                                   (struct known_id){.timer = region->timer,
                                                     .path = tarry_parent_capture(),
                                                     .thread = profiler_self.thread});
}

void itt_task_begin(itt_domain *domain, itt_id id, itt_id parent, itt_string *name)
{
    static struct pair_map sites;
    if (tbb_is_flow_domain(domain) && tbb_begin(id))
        mark_as_foreign();
    else
        begin(site_of(&sites, domain, name, TARRY_KIND_FUNCTION, __builtin_return_address(0)), id, parent);
}

void itt_task_begin_fn(itt_domain *domain, itt_id id, itt_id parent, void *function)
{
    static struct pair_map sites;
    const struct tarry_site *site = pair_map_get(&sites, (uintptr_t)domain, (uintptr_t)function);
    if (!site) {
        struct tarry_site initial = {.flags = TARRY_KIND_FUNCTION, .ended = task_ended};
        profiler_timer_create(&initial.timer, &(struct timer_spec){.address = (uintptr_t)function,
                                                                   .group_name = domain->name,
                                                                   .groups = TARRY_GROUP_USER,
                                                                   .flags = TIMER_FUNCTION | TIMER_COMPILED});
        site = pair_map_keep(&sites, (uintptr_t)domain, (uintptr_t)function, &initial, sizeof initial);
    }
    static const struct tarry_site unmeasured;
    begin(site ? site : &unmeasured, id, parent);
}

void itt_task_end(itt_domain *domain)
{
    (void)domain;
    region_end_state(REGION_FOREIGN);
}

void itt_marker(itt_domain *domain, itt_id id, itt_string *name, enum itt_scope scope)
{
    static struct pair_map sites;
    (void)id, (void)scope;
    tarry_region_mark(site_of(&sites, domain, name, TARRY_KIND_MARKER, __builtin_return_address(0)));
}

static void expect_under(itt_id id, tarry_parent path, const struct thread *thread)
{
    recent_release(recent_hold(IDS_OF_GROUPS, id, (struct known_id){.path = path, .thread = thread}));
}

void itt_task_group(itt_domain *domain, itt_id id, itt_id parent, itt_string *name)
{
    if (tbb_is_flow_domain(domain))
        tbb_declare(id, parent, text_of(name));
    else if (!itt_is_null(id) && profiler_thread())
        expect_under(id, tarry_parent_capture(), profiler_self.thread);
}

static void relate(itt_id head_id, struct known_id head, enum itt_relation relation, itt_id tail_id)
{
    struct known_id tail = recent_find(IDS_OF_TASKS, tail_id);
    if (relation == ITT_PARENT_OF && head.key && !tail.is_held)
        expect_under(tail_id, head.path, head.thread);
    if (relation == ITT_CHILD_OF && tail.key && !head.is_held)
        expect_under(head_id, tail.path, tail.thread);
    relations_add(head_id, head.timer, relation, tail_id, tail.timer);
}

void itt_relation_add(itt_domain *domain, itt_id head, enum itt_relation relation, itt_id tail)
{
    if (tbb_is_flow_domain(domain))
        tbb_relate(head, relation, tail);
    else
        relate(head, recent_find(IDS_OF_TASKS, head), relation, tail);
}

void itt_relation_add_to_current(itt_domain *domain, enum itt_relation relation, itt_id tail)
{
    (void)domain;
    const struct open_region *region = region_innermost();
    if (region && region->state & REGION_TIMED)
        relate((itt_id){0},
               (struct known_id){.key = 1,
                                 .timer = region->timer,
                                 .path = tarry_parent_capture(),
                                 .thread = profiler_self.thread,
                                 .is_held = true},
               relation, tail);
}
