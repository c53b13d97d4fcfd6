#include "analyses/flow/frames.h"

#include "analyses/endings.h"
#include "analyses/flow/frame_figures.h"
#include "analyses/flow/stage_calls.h"

#include <math.h>

enum { LISTED_DEVICES = 8 };

struct device {
    const char *type; /* interned */
    int32_t id;
};

struct gathered_stage {
    const char *name;
    uint32_t index, concurrency, device_count;
    struct device devices[LISTED_DEVICES + 1]; /* one more tells that there are others */
};

struct gathered_pipeline {
    struct frame_pipeline result;
    GHashTable *stages; /* interned name -> struct gathered_stage */
    GArray *events;
    size_t latest_file; /* of the process that was counted last */
    bool cut_short;
};

struct gathering {
    struct run *run;
    GStringChunk *strings;
    GHashTable *by_name; /* interned name -> struct gathered_pipeline */
    GPtrArray *pipelines;
    bool any_sound;
};

static struct gathered_pipeline *find_pipeline(struct gathering *all, const char *text)
{
    char *name = g_string_chunk_insert_const(all->strings, text);
    struct gathered_pipeline *pipeline = g_hash_table_lookup(all->by_name, name);
    if (pipeline)
        return pipeline;
    pipeline = g_new0(struct gathered_pipeline, 1);
    pipeline->result.name = name;
    pipeline->stages = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    pipeline->events = g_array_new(false, false, sizeof(struct frame_event));
    pipeline->latest_file = SIZE_MAX;
    g_hash_table_insert(all->by_name, name, pipeline);
    g_ptr_array_add(all->pipelines, pipeline);
    return pipeline;
}

static struct gathered_stage *find_stage(struct gathering *all, struct gathered_pipeline *pipeline,
                                         const char *text)
{
    char *name = g_string_chunk_insert_const(all->strings, text);
    struct gathered_stage *stage = g_hash_table_lookup(pipeline->stages, name);
    if (stage)
        return stage;
    stage = g_new0(struct gathered_stage, 1);
    stage->name = name;
    stage->index = g_hash_table_size(pipeline->stages);
    g_hash_table_insert(pipeline->stages, name, stage);
    return stage;
}

static void note_device(struct gathered_stage *stage, struct device device)
{
    if (!*device.type || stage->device_count > LISTED_DEVICES)
        return;
    for (uint32_t i = 0; i < stage->device_count; i++)
        if (stage->devices[i].type == device.type && stage->devices[i].id == device.id)
            return;
    stage->devices[stage->device_count++] = device;
}

static void gather_stage(struct gathering *all, const struct process *process,
                         const struct stage_calls *calls)
{
    const struct profile *profile = process->profile;
    struct gathered_pipeline *pipeline = find_pipeline(all, calls->pipeline);
    struct gathered_stage *stage = find_stage(all, pipeline, calls->stage);
    pipeline->result.ring_frames = MAX(pipeline->result.ring_frames, calls->ring_frames);
    stage->concurrency += calls->lanes;
    if (calls->count && pipeline->latest_file != process->file_index) {
        pipeline->latest_file = process->file_index;
        pipeline->result.process_count++;
        pipeline->cut_short |= !ending_of_process(profile, all->run->format).orderly;
    }

    /* Processes share no ticks, so real time places each one's start. */
    double offset =
        (double)(int64_t)((uint64_t)profile->header.start.realtime_ns - (uint64_t)all->run->start_ns) / 1e3;
    const char *text = NULL, *device_type = "";
    size_t before = pipeline->events->len;
    g_array_set_size(pipeline->events, before + calls->count);
    for (size_t i = 0; i < calls->count; i++) {
        const struct stage_call *call = &calls->calls[i];
        if (call->device_type != text)
            device_type = g_string_chunk_insert_const(all->strings, text = call->device_type);
        note_device(stage, (struct device){device_type, call->device_id});
        g_array_index(pipeline->events, struct frame_event, before + i) =
            (struct frame_event){.frame = call->frame,
                                 .start = offset + (double)(call->start_ticks - profile->header.start.ticks) *
                                                       profile->microseconds_per_tick,
                                 .end = offset + (double)(call->end_ticks - profile->header.start.ticks) *
                                                     profile->microseconds_per_tick,
                                 .device_type = device_type,
                                 .device_id = call->device_id,
                                 .rank = process->rank,
                                 .context = process->context,
                                 .stage = stage->index,
                                 .lane = call->lane,
                                 .open = call->open};
    }
}

static void gather_process(void *state, const struct process *process)
{
    struct gathering *all = state;
    const char *fault;
    g_autoptr(GArray) stages = stage_calls_read(process->profile, &fault);
    if (!stages) {
        problems_add(all->run->problems, PROBLEM_BAD_FILE, "%s %s", process->path, fault);
        return;
    }
    all->any_sound = true;
    for (size_t i = 0; i < stages->len; i++)
        gather_stage(all, process, &g_array_index(stages, struct stage_calls, i));
}

static int by_type_and_id(const void *a, const void *b)
{
    const struct device *x = a, *y = b;
    return x->type != y->type ? strcmp(x->type, y->type) : COMPARE(x->id, y->id);
}

static const char *list_devices(struct gathered_stage *stage, GStringChunk *strings)
{
    g_autoptr(GString) list = g_string_new("");
    qsort(stage->devices, stage->device_count, sizeof *stage->devices, by_type_and_id);
    for (uint32_t i = 0; i < MIN(stage->device_count, LISTED_DEVICES); i++)
        g_string_append_printf(list, "%s%s %d", i ? ", " : "", stage->devices[i].type, stage->devices[i].id);
    if (stage->device_count > LISTED_DEVICES)
        g_string_append(list, ", ...");
    return g_string_chunk_insert_const(strings, list->str);
}

static void count_from_first_start(struct frame_pipeline *pipeline)
{
    double first = INFINITY;
    for (size_t i = 0; i < pipeline->event_count; i++)
        first = MIN(first, pipeline->events[i].start);
    for (size_t i = 0; i < pipeline->event_count; i++) {
        pipeline->events[i].start -= first;
        pipeline->events[i].end -= first;
    }
}

/* Frees what was gathered. */
static struct frame_pipeline finish_pipeline(struct gathered_pipeline *gathered, GStringChunk *strings)
{
    struct frame_pipeline pipeline = gathered->result;
    pipeline.stage_count = g_hash_table_size(gathered->stages);
    pipeline.stages = g_new0(struct frame_stage, pipeline.stage_count);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, gathered->stages);
    for (void *value; g_hash_table_iter_next(&iterator, NULL, &value);) {
        struct gathered_stage *stage = value;
        pipeline.stages[stage->index] = (struct frame_stage){
            .name = stage->name, .devices = list_devices(stage, strings), .concurrency = stage->concurrency};
    }
    pipeline.event_count = gathered->events->len;
    pipeline.events = (void *)g_array_free(gathered->events, false);
    count_from_first_start(&pipeline);
    frame_figures_compute(&pipeline, gathered->cut_short);
    g_hash_table_unref(gathered->stages);
    g_free(gathered);
    return pipeline;
}

struct frames *frames_analyse(struct run *run, const struct filter *filter, GError **error)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) pipelines = g_ptr_array_new();
    struct gathering all = {run, g_string_chunk_new(1024), by_name, pipelines, false};
    bool walked =
        run_walk(run, filter, &(struct visitor){.visit = gather_process, .in_order = true}, &all, error);

    struct frames *frames = g_new(struct frames, 1);
    *frames = (struct frames){g_new(struct frame_pipeline, pipelines->len), pipelines->len, all.strings,
                              all.any_sound};
    for (size_t i = 0; i < pipelines->len; i++)
        frames->pipelines[i] = finish_pipeline(pipelines->pdata[i], all.strings);
    if (!walked)
        g_clear_pointer(&frames, frames_free);
    return frames;
}

void frames_free(struct frames *frames)
{
    if (!frames)
        return;
    for (size_t i = 0; i < frames->count; i++) {
        g_free(frames->pipelines[i].stages);
        g_free(frames->pipelines[i].events);
    }
    g_free(frames->pipelines);
    g_string_chunk_free(frames->strings);
    g_free(frames);
}
