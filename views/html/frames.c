/* Pipelines: their stages, and their last frames. */
#include "analyses/flow/frames.h"
#include "views/html/page.h"

enum { MOST_PIPELINES = 8, MOST_STAGES = 100, MOST_EVENTS = 16000 };

static json_object *stage_table(struct page *page, const struct frame_pipeline *pipeline)
{
    json_object *rows = json_object_new_array();
    for (size_t i = 0; i < MIN(pipeline->stage_count, MOST_STAGES); i++) {
        const struct frame_stage *stage = &pipeline->stages[i];
        PAGE_ADD_ROW(rows, page_text(page, stage->name), page_text(page, stage->devices),
                     page_number((double)stage->finished), page_seconds(stage->latency.median),
                     page_seconds(stage->latency.p99), page_seconds(stage->latency.worst),
                     page_integer(stage->concurrency), page_number(stage->capacity), page_number(stage->busy),
                     page_number(stage->overlap));
    }
    return page_table(
        "Stage:text|Devices:text|Frames:count|Median:seconds|99th percentile:seconds|Worst:seconds|"
        "At once:count|Could pass a second:count|Busy:share|Overlap:share",
        rows, -1, pipeline->stage_count - json_object_array_length(rows));
}

static json_object *event_row(struct page *page, const struct frame_event *event)
{
    g_autofree char *device = g_strdup_printf("%s %d", event->device_type, event->device_id);
    return PAGE_ARRAY(page_integer(event->stage), json_object_new_uint64(event->frame),
                      page_integer((int64_t)(event->start * 1e3)),
                      page_integer((int64_t)((event->end - event->start) * 1e3)),
                      *event->device_type ? page_name(page, device, 0) : NULL, page_integer(event->rank),
                      page_integer(event->open));
}

static json_object *pipeline_data(struct page *page, const struct frame_pipeline *pipeline,
                                  size_t most_events)
{
    json_object *events = json_object_new_array();
    for (size_t i = pipeline->event_count - MIN(pipeline->event_count, most_events);
         i < pipeline->event_count; i++)
        if (pipeline->events[i].stage < MOST_STAGES)
            json_object_array_add(events, event_row(page, &pipeline->events[i]));
    return PAGE_OBJECT(
        {"name", page_text(page, pipeline->name)}, {"frames", page_number((double)pipeline->frame_count)},
        {"throughput", page_number(pipeline->throughput)},
        {"latency", page_seconds(pipeline->latency.median)},
        {"limiting",
         pipeline->limiting < 0 ? NULL : page_text(page, pipeline->stages[pipeline->limiting].name)},
        {"table", stage_table(page, pipeline)}, {"events", events},
        {"eventCount", page_number((double)pipeline->event_count)});
}

json_object *page_frames(struct page *page)
{
    GError *error = NULL;
    struct frames *frames = frames_analyse(page->model->run, page->filter, &error);
    if (!frames)
        return page_fail(page, error);
    size_t kept = MIN(frames->count, MOST_PIPELINES), omitted = frames->count - kept;
    json_object *list = json_object_new_array();
    for (size_t i = 0; i < kept; i++)
        if (frames->pipelines[i].stage_count)
            json_object_array_add(list, pipeline_data(page, &frames->pipelines[i], MOST_EVENTS / kept));
    frames_free(frames);
    return PAGE_OBJECT({"list", list}, {"omitted", page_integer((int64_t)omitted)});
}
