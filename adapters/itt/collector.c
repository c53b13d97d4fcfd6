/* The collector's entry point, and the calls that need no file of their own. */
#include "adapters/itt/collector.h"
#include "rts/build_check.h"

#include "base/text.h"

#include <string.h>

/* One object for each name, across all clients. `name_at` is the name's place in `initial`. */
static void *intern(struct pair_map *map, const char *name, void *initial, size_t size, const char **name_at)
{
    image_string_id id = profiler_string_of(name);
    void *known = pair_map_get(map, id, 0);
    if (known || !name)
        return known;
    *name_at = profiler_text(id);
    return pair_map_keep(map, id, 0, initial, size);
}

static itt_domain *domain_create(const char *name)
{
    static struct pair_map domains;
    static itt_domain disabled; /* clients look into a domain without checking it */
    itt_domain initial = {.is_enabled = 1};
    itt_domain *domain = intern(&domains, name, &initial, sizeof initial, &initial.name);
    return domain ? domain : &disabled;
}

static itt_string *string_handle_create(const char *text)
{
    static struct pair_map strings;
    struct itt_string initial = {0};
    return intern(&strings, text, &initial, sizeof initial, &initial.text);
}

static const char *api_version(void)
{
    return "Tarry " TARRY_VERSION;
}

static void thread_set_name(const char *name)
{
    struct thread *thread = profiler_thread();
    if (thread && name)
        thread->record->name = profiler_string_of(name);
}

static void region_begin_call(itt_domain *domain, itt_id id, itt_id parent, itt_string *name)
{
    if (tbb_is_flow_domain(domain))
        tbb_reserve(id);
    else
        itt_span_begin(domain, id, parent, name);
}

static void region_end_call(itt_domain *domain, itt_id id)
{
    if (tbb_is_flow_domain(domain))
        tbb_release(id);
    else
        itt_span_end(domain, id);
}

static const struct {
    const char *name; /* after "__itt_" */
    void *function;
} calls[] = {
    {"api_version", api_version},
    {"domain_create", domain_create},
    {"string_handle_create", string_handle_create},
    {"thread_set_name", thread_set_name},
    {"pause", tarry_pause},
    {"detach", tarry_pause},
    {"resume", tarry_resume},
    {"task_group", itt_task_group},
    {"task_begin", itt_task_begin},
    {"task_begin_fn", itt_task_begin_fn},
    {"task_end", itt_task_end},
    {"task_begin_overlapped", itt_span_begin},
    {"task_end_overlapped", itt_span_end},
    {"region_begin", region_begin_call},
    {"region_end", region_end_call},
    {"frame_begin_v3", itt_frame_begin},
    {"frame_end_v3", itt_frame_end},
    {"marker", itt_marker},
    {"event_create", itt_event_create},
    {"event_start", itt_event_start},
    {"event_end", itt_event_end},
    {"relation_add", itt_relation_add},
    {"relation_add_to_current", itt_relation_add_to_current},
    {"metadata_add", itt_metadata_add},
    {"metadata_str_add", itt_metadata_str_add},
    {"metadata_add_with_scope", itt_metadata_add_with_scope},
    {"metadata_str_add_with_scope", itt_metadata_str_add_with_scope},
    {"counter_create", itt_counter_create},
    {"counter_create_typed", itt_counter_create_typed},
    {"counter_create_v3", itt_counter_create_v3},
    {"counter_inc", itt_counter_inc},
    {"counter_dec", itt_counter_dec},
    {"counter_inc_delta", itt_counter_inc_delta},
    {"counter_dec_delta", itt_counter_dec_delta},
    {"counter_set_value", itt_counter_set_value},
    {"counter_set_value_v3", itt_counter_set_value},
    {"counter_inc_v3", itt_counter_inc_v3},
    {"counter_dec_v3", itt_counter_dec_v3},
    {"counter_inc_delta_v3", itt_counter_inc_delta_v3},
    {"counter_dec_delta_v3", itt_counter_dec_delta_v3},
};

static void *find_call(const char *name)
{
    static const char prefix[] = "__itt_";
    for (size_t i = 0; starts_with(name, prefix) && i < COUNT_OF(calls); i++)
        if (strcmp(name + sizeof prefix - 1, calls[i].name) == 0)
            return calls[i].function;
    return NULL;
}

/* Once for each library that carries a copy of ITT's client. */
void __itt_api_init(struct itt_client *client, int groups)
{
    static struct observer observer = {.finishing = relations_flush};
    static bool is_observing;
    bool measures = profiler_start() && rts_build_is(BUILD_NAME, "itt");
    if (measures && !__atomic_exchange_n(&is_observing, true, __ATOMIC_RELAXED))
        profiler_observe(&observer);
    for (const struct itt_function *function = client->functions; function->name; function++) {
        void *call = measures && function->group & groups ? find_call(function->name) : NULL;
        *function->pointer = call ? call : function->without_collector;
    }
}
