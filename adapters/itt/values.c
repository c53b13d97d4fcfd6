/* Metadata and counters. Numbers become events, and a text's first value becomes metadata of the
 * run. What is said of the open task is also an argument in the trace. */
#include "adapters/itt/collector.h"
#include "profiler/trace/trace.h"

#include <stdio.h>

enum { MOST_ELEMENTS = 16, LONGEST_NAME = 1024 };

struct number {
    double real;
    int64_t whole;
    bool is_whole;
};

/* One key, or one element of its array, of one task. */
struct field {
    tarry_event *event; /* NULL for a text */
    image_string_id name;
};

/* What a value is about: a task, or with no timer the whole run. */
struct subject {
    tarry_timer *timer;
    bool is_open;
};

struct counter {
    tarry_event *event;
    uint64_t value;
};

static struct number whole(int64_t value)
{
    return (struct number){(double)value, value, true};
}

static struct number number_at(const void *data, enum itt_type type, size_t index)
{
    switch (type) {
    case ITT_S64:
        return whole(((const int64_t *)data)[index]);
    case ITT_U32:
        return whole(((const uint32_t *)data)[index]);
    case ITT_S32:
        return whole(((const int32_t *)data)[index]);
    case ITT_U16:
        return whole(((const uint16_t *)data)[index]);
    case ITT_S16:
        return whole(((const int16_t *)data)[index]);
    case ITT_FLOAT:
        return (struct number){.real = ((const float *)data)[index]};
    case ITT_DOUBLE:
        return (struct number){.real = ((const double *)data)[index]};
    default: {
        uint64_t value = ((const uint64_t *)data)[index];
        return value > INT64_MAX ? (struct number){.real = (double)value} : whole((int64_t)value);
    }
    }
}

static struct subject open_task(void)
{
    const struct open_region *region = region_innermost();
    return region ? (struct subject){region->timer, region->state & REGION_TIMED} : (struct subject){0};
}

static struct subject task_with(itt_id id)
{
    if (itt_is_null(id))
        return open_task();
    struct known_id task = recent_find(IDS_OF_TASKS, id);
    return (struct subject){task.timer, task.is_held && task.thread == profiler_self.thread &&
                                            task.timer == open_task().timer};
}

static struct subject subject_in(enum itt_scope scope)
{
    return scope == ITT_TASK || scope == ITT_MARKER ? open_task() : (struct subject){0};
}

static void name_value(char name[LONGEST_NAME], struct subject subject, const char *key)
{
    snprintf(name, LONGEST_NAME, "%.800s%s%.200s",
             subject.timer ? tarry_timer_describe(subject.timer).full_name : "", subject.timer ? ": " : "",
             key);
}

/* `element` counts from 1, and is 0 for a single value. A text is given as `first_text`. */
static const struct field *find_field(struct subject subject, itt_string *key, size_t element,
                                      const char *first_text)
{
    static struct pair_map fields[2][MOST_ELEMENTS + 1];
    struct pair_map *map = &fields[!!first_text][element];
    const struct field *known = pair_map_get(map, (uintptr_t)subject.timer, (uintptr_t)key);
    if (likely(known))
        return known;
    RTS_KEEP_ERRNO;
    char label[256], name[LONGEST_NAME];
    snprintf(label, sizeof label, element ? "%.200s[%zu]" : "%.200s", text_of(key), element - 1);
    name_value(name, subject, label);
    struct field initial = {first_text ? NULL : tarry_event_find(name), profiler_string_of(label)};
    if (first_text)
        tarry_metadata(name, first_text);
    return pair_map_keep(map, (uintptr_t)subject.timer, (uintptr_t)key, &initial, sizeof initial);
}

static void add_numbers(struct subject subject, itt_string *key, enum itt_type type, size_t count,
                        const void *data)
{
    if (!data || type < ITT_U64 || type > ITT_DOUBLE)
        return;
    for (size_t i = 0; i < count && i < MOST_ELEMENTS; i++) {
        const struct field *field = find_field(subject, key, count > 1 ? i + 1 : 0, NULL);
        struct number number = number_at(data, type, i);
        if (!field)
            return;
        tarry_event_add(field->event, number.real);
        if (subject.is_open && trace_is_on() && number.is_whole)
            trace_whole_argument(field->name, number.whole);
        else if (subject.is_open && trace_is_on())
            trace_real_argument(field->name, number.real);
    }
}

/* ITT's texts end at a NUL if their length is given as 0 or -1. */
static const char *terminated(char copy[LONGEST_NAME], const char *text, size_t length)
{
    length = strnlen(text ? text : "", length && length < LONGEST_NAME ? length : LONGEST_NAME - 1);
    memcpy(copy, text ? text : "", length);
    copy[length] = '\0';
    return copy;
}

static void add_text(struct subject subject, itt_string *key, const char *text)
{
    const struct field *field = find_field(subject, key, 0, text);
    if (field && subject.is_open && trace_is_on())
        trace_text_argument(field->name, text);
}

void itt_metadata_add(itt_domain *domain, itt_id id, itt_string *key, enum itt_type type, size_t count,
                      void *data)
{
    if (!tbb_is_flow_domain(domain))
        add_numbers(task_with(id), key, type, count, data);
}

void itt_metadata_str_add(itt_domain *domain, itt_id id, itt_string *key, const char *text, size_t length)
{
    char copy[LONGEST_NAME];
    terminated(copy, text, length);
    if (!tbb_is_flow_domain(domain))
        add_text(task_with(id), key, copy);
    else if (strcmp(text_of(key), "object_name") == 0)
        tbb_rename(id, copy);
    else
        add_text(open_task(), key, copy);
}

void itt_metadata_add_with_scope(itt_domain *domain, enum itt_scope scope, itt_string *key,
                                 enum itt_type type, size_t count, void *data)
{
    (void)domain;
    add_numbers(subject_in(scope), key, type, count, data);
}

void itt_metadata_str_add_with_scope(itt_domain *domain, enum itt_scope scope, itt_string *key,
                                     const char *text, size_t length)
{
    (void)domain;
    char copy[LONGEST_NAME];
    add_text(subject_in(scope), key, terminated(copy, text, length));
}

static const char *kept(const char *text)
{
    return text ? profiler_text(profiler_string_of(text)) : NULL;
}

struct itt_counter *itt_counter_create_typed(const char *name, const char *domain, enum itt_type type)
{
    static struct pair_map by_name;
    struct itt_counter initial = {.name = kept(name), .domain = kept(domain), .type = type};
    return pair_map_keep(&by_name, (uintptr_t)initial.name, (uintptr_t)initial.domain, &initial,
                         sizeof initial);
}

struct itt_counter *itt_counter_create(const char *name, const char *domain)
{
    return itt_counter_create_typed(name, domain, ITT_U64);
}

struct itt_counter *itt_counter_create_v3(itt_domain *domain, const char *name, enum itt_type type)
{
    return itt_counter_create_typed(name, domain ? domain->name : NULL, type);
}

/* `handle` stands for the name, and is faster to look up. */
static struct counter *find_counter(const void *handle, const char *domain, const char *name)
{
    static struct pair_map counters;
    struct counter *known = pair_map_get(&counters, (uintptr_t)handle, (uintptr_t)domain);
    if (likely(known))
        return known;
    RTS_KEEP_ERRNO;
    char full_name[LONGEST_NAME];
    snprintf(full_name, sizeof full_name, "%.500s%s%.500s", domain ? domain : "", domain ? ": " : "",
             name ? name : "(null)");
    struct counter initial = {.event = tarry_event_find(full_name)};
    return pair_map_keep(&counters, (uintptr_t)handle, (uintptr_t)domain, &initial, sizeof initial);
}

static struct counter *counter_of(const struct itt_counter *handle)
{
    return handle ? find_counter(handle, handle->domain, handle->name) : NULL;
}

static void change(struct counter *counter, uint64_t delta)
{
    if (counter)
        tarry_event_add(counter->event,
                        (double)(int64_t)__atomic_add_fetch(&counter->value, delta, __ATOMIC_RELAXED));
}

void itt_counter_set_value(struct itt_counter *handle, void *value)
{
    struct counter *counter = counter_of(handle);
    if (!counter || !value)
        return;
    struct number number = number_at(value, handle->type, 0);
    __atomic_store_n(&counter->value, (uint64_t)number.whole, __ATOMIC_RELAXED);
    tarry_event_add(counter->event, number.real);
}

void itt_counter_inc_delta(struct itt_counter *counter, uint64_t delta)
{
    change(counter_of(counter), delta);
}

void itt_counter_dec_delta(struct itt_counter *counter, uint64_t delta)
{
    itt_counter_inc_delta(counter, -delta);
}

void itt_counter_inc(struct itt_counter *counter)
{
    itt_counter_inc_delta(counter, 1);
}

void itt_counter_dec(struct itt_counter *counter)
{
    itt_counter_dec_delta(counter, 1);
}

void itt_counter_inc_delta_v3(itt_domain *domain, itt_string *name, uint64_t delta)
{
    change(find_counter(name, domain->name, text_of(name)), delta);
}

void itt_counter_dec_delta_v3(itt_domain *domain, itt_string *name, uint64_t delta)
{
    itt_counter_inc_delta_v3(domain, name, -delta);
}

void itt_counter_inc_v3(itt_domain *domain, itt_string *name)
{
    itt_counter_inc_delta_v3(domain, name, 1);
}

void itt_counter_dec_v3(itt_domain *domain, itt_string *name)
{
    itt_counter_dec_delta_v3(domain, name, 1);
}
