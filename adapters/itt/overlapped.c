/* What need not nest: overlapped tasks and ITT's regions are spans, and a domain's frames are a
 * pipeline of one stage. */
#include "adapters/itt/collector.h"

#include <stdio.h>
#include <string.h>

struct frames {
    tarry_stage *stage;
    uint64_t begun;
};

/* Ending one of ITT's events is optional: each start is a marker, and one that ends is a span too. */
struct event {
    struct tarry_site marker, span;
};

static struct pair_map events;
static __thread itt_id latest_frame;

static itt_id within(const itt_domain *domain, itt_id id)
{
    id.third ^= (uintptr_t)domain;
    return id;
}

static void hold(enum id_table table, itt_id id, struct known_id facts)
{
    if (!recent_hold(table, id, facts))
        rts_warn("too many ITT spans or frames are open at once; some are left out");
}

static const struct tarry_site *span_site(const itt_domain *domain, itt_string *name)
{
    static struct pair_map sites;
    const struct tarry_site *known = pair_map_get(&sites, (uintptr_t)domain, (uintptr_t)name);
    if (known)
        return known;
    struct tarry_site initial = region_shared_site(text_of(name), 0, domain->name, TIMER_ASYNC);
    return pair_map_keep(&sites, (uintptr_t)domain, (uintptr_t)name, &initial, sizeof initial);
}

/* A path of 0 stands for the calling thread's. */
static void begin_span(const struct tarry_site *site, itt_id id, tarry_parent path)
{
    tarry_span span;
    tarry_span_begin(&span, site);
    if (span.site)
        hold(IDS_OF_SPANS, id,
             (struct known_id){.site = site, .path = path ? path : span.parent, .number = span.start});
}

static void end_span(itt_id id)
{
    struct known_id open = recent_take(IDS_OF_SPANS, id);
    tarry_span_end(&(tarry_span){open.site, open.path, open.number});
}

void itt_span_begin(itt_domain *domain, itt_id id, itt_id parent, itt_string *name)
{
    const struct tarry_site *site = span_site(domain, name);
    if (site)
        begin_span(site, within(domain, id), tasks_foreign_path(parent));
}

void itt_span_end(itt_domain *domain, itt_id id)
{
    end_span(within(domain, id));
}

static struct frames *frames_of(const itt_domain *domain)
{
    static struct pair_map by_domain;
    struct frames *known = pair_map_get(&by_domain, (uintptr_t)domain, 0);
    if (known)
        return known;
    struct frames initial = {.stage = tarry_stage_find(tarry_pipeline_find(domain->name, 0), "frame")};
    return pair_map_keep(&by_domain, (uintptr_t)domain, 0, &initial, sizeof initial);
}

/* As ITT defines it, a frame that begins again before its end is ignored. */
void itt_frame_begin(itt_domain *domain, const itt_id *id)
{
    struct frames *frames = frames_of(domain);
    itt_id key = within(domain, id ? *id : (itt_id){0});
    if (!frames || recent_find(IDS_OF_FRAMES, key).key)
        return;
    latest_frame = id ? *id : (itt_id){0};
    uint64_t number = __atomic_fetch_add(&frames->begun, 1, __ATOMIC_RELAXED);
    hold(IDS_OF_FRAMES, key, (struct known_id){.number = number});
    tarry_stage_begin(frames->stage, number, TARRY_NO_DEVICE);
}

void itt_frame_end(itt_domain *domain, const itt_id *id)
{
    struct frames *frames = frames_of(domain);
    struct known_id open = recent_take(IDS_OF_FRAMES, within(domain, id ? *id : (itt_id){0}));
    if (!id && !open.key)
        open = recent_take(IDS_OF_FRAMES, within(domain, latest_frame));
    if (frames && open.key)
        tarry_stage_end(frames->stage, open.number);
}

int itt_event_create(const char *name, int length)
{
    RTS_KEEP_ERRNO;
    image_string_id id =
        name ? profiler_string(name, length > 0 ? strnlen(name, (size_t)length) : strlen(name)) : 0;
    char span_name[1024];
    snprintf(span_name, sizeof span_name, "%.1000s (span)", profiler_text(id));
    struct event initial = {region_shared_site(profiler_text(id), TARRY_KIND_MARKER, "ITT", 0),
                            region_shared_site(span_name, 0, "ITT", TIMER_ASYNC)};
    pair_map_keep(&events, id, 0, &initial, sizeof initial);
    return (int)id;
}

static itt_id on_this_thread(const struct event *event)
{
    return (itt_id){(uintptr_t)event, (uintptr_t)&latest_frame, 0};
}

int itt_event_start(int number)
{
    const struct event *event = pair_map_get(&events, (unsigned)number, 0);
    if (!event)
        return -1;
    tarry_region_mark(&event->marker);
    recent_take(IDS_OF_SPANS, on_this_thread(event));
    begin_span(&event->span, on_this_thread(event), 0);
    return 0;
}

int itt_event_end(int number)
{
    const struct event *event = pair_map_get(&events, (unsigned)number, 0);
    if (!event)
        return -1;
    end_span(on_this_thread(event));
    return 0;
}
