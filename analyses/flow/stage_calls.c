#include "analyses/flow/stage_calls.h"

#include "analyses/endings.h"
#include "format/pipeline.h"
#include "reader/support/sorting.h"

struct pipeline {
    const struct image_pipeline *record;
    GHashTable *latest;   /* frame -> ticks of its last start or end in any stage */
    uint64_t oldest_kept; /* of those ticks */
};

static size_t ring_slots(const struct image_stage *stage)
{
    return (stage->record.size - sizeof *stage) / sizeof *stage->ring;
}

/* A snapshot of a live process may catch a slot between two frames. */
static bool is_whole(const struct image_stage_call *call)
{
    return call->start && (!call->end || call->end >= call->start);
}

static const char *add_pipeline(GArray *pipelines, const struct profile *profile,
                                const struct image_pipeline *record)
{
    if (record->record.size != sizeof *record || record->name >= profile->string_count || !record->frames ||
        record->frames > PIPELINE_MAX_FRAMES)
        return "has a bad pipeline";
    struct pipeline pipeline = {.record = record, .latest = g_hash_table_new(NULL, NULL)};
    g_array_append_val(pipelines, pipeline);
    return NULL;
}

static const char *survey_stage(GArray *pipelines, const struct profile *profile,
                                const struct image_stage *stage, uint64_t *now)
{
    if (stage->record.size < sizeof *stage || (stage->record.size - sizeof *stage) % sizeof *stage->ring ||
        !stage->pipeline || stage->pipeline > pipelines->len || stage->name >= profile->string_count)
        return "has a bad pipeline stage";
    GHashTable *latest = g_array_index(pipelines, struct pipeline, stage->pipeline - 1).latest;
    for (const struct image_stage_call *call = stage->ring; call < stage->ring + ring_slots(stage); call++) {
        if (!is_whole(call))
            continue;
        if (call->start < profile->header.start.ticks || call->device_type >= profile->string_count)
            return "has a bad frame in a pipeline stage";
        uint64_t ticks = MAX(call->start, call->end);
        *now = MAX(*now, ticks);
        if (ticks > GPOINTER_TO_SIZE(g_hash_table_lookup(latest, GSIZE_TO_POINTER(call->frame))))
            g_hash_table_insert(latest, GSIZE_TO_POINTER(call->frame), GSIZE_TO_POINTER(ticks));
    }
    return NULL;
}

static void choose_last_frames(struct pipeline *pipeline)
{
    size_t count = g_hash_table_size(pipeline->latest);
    if (count <= pipeline->record->frames)
        return;
    g_autofree struct keyed *frames = g_new0(struct keyed, count);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, pipeline->latest);
    void *ticks;
    for (size_t i = 0; g_hash_table_iter_next(&iterator, NULL, &ticks); i++)
        frames[i].key = GPOINTER_TO_SIZE(ticks);
    sort_keyed(frames, count);
    pipeline->oldest_kept = frames[count - pipeline->record->frames].key;
}

static bool is_kept(const struct pipeline *pipeline, const struct image_stage_call *call)
{
    return MAX(call->start, call->end) >= pipeline->oldest_kept ||
           GPOINTER_TO_SIZE(g_hash_table_lookup(pipeline->latest, GSIZE_TO_POINTER(call->frame))) >=
               pipeline->oldest_kept;
}

static void assign_lanes(struct stage_calls *stage)
{
    g_autofree struct keyed *ends = g_new(struct keyed, stage->count);
    uint32_t *free_lanes = g_new(uint32_t, stage->count);
    for (size_t i = 0; i < stage->count; i++)
        ends[i] = (struct keyed){stage->calls[i].end_ticks, i};
    sort_keyed(ends, stage->count);
    size_t ended = 0, free_count = 0;
    for (size_t i = 0; i < stage->count; i++) {
        for (; ends[ended].index < i && ends[ended].key <= stage->calls[i].start_ticks; ended++)
            free_lanes[free_count++] = stage->calls[ends[ended].index].lane;
        stage->calls[i].lane = free_count ? free_lanes[--free_count] : stage->lanes++;
    }
    g_free(free_lanes);
}

static struct stage_calls read_stage(const struct profile *profile, const struct pipeline *pipeline,
                                     const struct image_stage *record, uint64_t now)
{
    struct stage_calls stage = {.pipeline = profile_text(profile, pipeline->record->name),
                                .stage = profile_text(profile, record->name),
                                .ring_frames = pipeline->record->frames};
    g_autofree struct keyed *starts = g_new(struct keyed, ring_slots(record));
    for (size_t slot = 0; slot < ring_slots(record); slot++)
        if (is_whole(&record->ring[slot]) && is_kept(pipeline, &record->ring[slot]))
            starts[stage.count++] = (struct keyed){record->ring[slot].start, slot};
    sort_keyed(starts, stage.count);

    /* A frame that a finished program never ended was given up, and kept no stage busy. */
    bool has_exited = ending_of_process(profile, RUN_NATIVE).orderly;
    stage.calls = g_new0(struct stage_call, stage.count);
    for (size_t i = 0; i < stage.count; i++) {
        const struct image_stage_call *call = &record->ring[starts[i].index];
        stage.calls[i] = (struct stage_call){.frame = call->frame,
                                             .start_ticks = call->start,
                                             .end_ticks = call->end    ? call->end
                                                          : has_exited ? call->start
                                                                       : now,
                                             .device_type = profile_text(profile, call->device_type),
                                             .device_id = call->device_id,
                                             .open = !call->end};
    }
    assign_lanes(&stage);
    return stage;
}

static void clear_pipeline(void *pipeline)
{
    g_hash_table_unref(((struct pipeline *)pipeline)->latest);
}

static void clear_stage(void *stage)
{
    g_free(((struct stage_calls *)stage)->calls);
}

GArray *stage_calls_read(const struct profile *profile, const char **fault)
{
    g_autoptr(GArray) pipelines = g_array_new(false, false, sizeof(struct pipeline));
    g_array_set_clear_func(pipelines, clear_pipeline);
    uint64_t now = profile->end.ticks; /* a killed process worked on after its last heartbeat */
    for (uint32_t i = 0; i < profile->record_count; i++) {
        const struct image_record *record = profile->records[i];
        *fault = record->kind == IMAGE_PIPELINE ? add_pipeline(pipelines, profile, (const void *)record)
                 : record->kind == IMAGE_STAGE  ? survey_stage(pipelines, profile, (const void *)record, &now)
                                                : NULL;
        if (*fault)
            return NULL;
    }
    for (size_t i = 0; i < pipelines->len; i++)
        choose_last_frames(&g_array_index(pipelines, struct pipeline, i));

    GArray *stages = g_array_new(false, false, sizeof(struct stage_calls));
    g_array_set_clear_func(stages, clear_stage);
    for (uint32_t i = 0; i < profile->record_count; i++) {
        const struct image_stage *record = (const void *)profile->records[i];
        if (record->record.kind != IMAGE_STAGE)
            continue;
        struct stage_calls stage = read_stage(
            profile, &g_array_index(pipelines, struct pipeline, record->pipeline - 1), record, now);
        g_array_append_val(stages, stage);
    }
    return stages;
}
