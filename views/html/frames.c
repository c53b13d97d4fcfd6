/* Pipelines: their stages, and their last frames. */
#include "views/frames.h"
#include "views/html/table.h"

#include <math.h>

enum { MOST_PIPELINES = 8, MOST_STAGES = 100, MOST_EVENTS = 16000 };

static void add_stages(struct page *page, const struct frame_pipeline *pipeline)
{
    struct page_table table;
    PAGE_TABLE_OPEN(&table, page, "table", "stages", {"stage", "Stage"}, {"devices", "Devices"},
                    {"frames", "Frames"}, {"median", "Median"}, {"p99", "99th percentile"},
                    {"worst", "Worst"}, {"concurrency", "At once"}, {"capacity", "Could pass a second"},
                    {"busy", "Busy"}, {"overlap", "Overlap"});
    view_stages(&table.out, pipeline, 1, &(struct frame_options){.order.limit = MOST_STAGES});
    page_table_close(&table, NULL, pipeline->stage_count - MIN(pipeline->stage_count, MOST_STAGES));
}

static void add_event(struct page *page, const struct frame_event *event)
{
    g_autofree char *device = g_strdup_printf("%s %d", event->device_type, event->device_id);
    struct json *json = page->json;
    json_begin_array(json, NULL);
    json_count(json, NULL, event->stage);
    json_count(json, NULL, event->frame);
    json_number(json, NULL, trunc(event->start * 1e3));
    json_number(json, NULL, trunc((event->end - event->start) * 1e3));
    json_number(json, NULL, *event->device_type ? (double)page_name(page, device, 0) : NAN);
    json_count(json, NULL, event->rank);
    json_flag(json, NULL, event->open);
    json_end_array(json);
}

static void add_pipeline(struct page *page, const struct frame_pipeline *pipeline, size_t most_events)
{
    struct json *json = page->json;
    json_begin_object(json, NULL);
    page_text(page, "name", pipeline->name);
    json_count(json, "frames", pipeline->frame_count);
    json_number(json, "throughput", pipeline->throughput);
    json_seconds(json, "latency", pipeline->latency.median);
    if (pipeline->limiting < 0)
        json_null(json, "limiting");
    else
        page_text(page, "limiting", pipeline->stages[pipeline->limiting].name);
    add_stages(page, pipeline);
    json_count(json, "eventCount", pipeline->event_count);
    json_begin_array(json, "events");
    for (size_t i = pipeline->event_count - MIN(pipeline->event_count, most_events);
         i < pipeline->event_count; i++)
        if (pipeline->events[i].stage < MOST_STAGES)
            add_event(page, &pipeline->events[i]);
    json_end_array(json);
    json_end_object(json);
}

void page_frames(struct page *page)
{
    GError *error = NULL;
    struct frames *frames = frames_analyse(page->model->run, page->filter, &error);
    if (!frames) {
        page_fail(page, error);
        return;
    }
    size_t kept = MIN(frames->count, MOST_PIPELINES);
    json_begin_object(page->json, "frames");
    json_begin_array(page->json, "list");
    for (size_t i = 0; i < kept; i++)
        if (frames->pipelines[i].stage_count)
            add_pipeline(page, &frames->pipelines[i], MOST_EVENTS / kept);
    json_end_array(page->json);
    json_count(page->json, "omitted", frames->count - kept);
    json_end_object(page->json);
    frames_free(frames);
}
