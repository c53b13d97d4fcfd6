/* Each stage has a ring in the image. Its finished calls also count on the pipeline's track, so
 * the call tree and the trace have every frame, not only the last ones. */
#include "format/pipeline.h"
#include "adapters/regions/region.h"
#include "profiler/timing.h"
#include "rts/pair_map.h"

#include <string.h>

struct tarry_pipeline {
    struct image_pipeline own;
    uint32_t number; /* in this process's image; 0 until it is there */
    uint32_t slots;  /* a prime, so that frames numbered in steps of any size fill the ring */
    const char *name;
    struct thread *track;
};

struct tarry_stage {
    struct image_stage_call *ring; /* NULL until it is in this process's image */
    uint64_t reciprocal;           /* 2^64 / slots, rounded up */
    uint32_t slots;
    image_string_id name;
    struct tarry_site site;
    tarry_pipeline *pipeline;
    tarry_stage *next;
};

/* By pipeline, or 0, and name. */
static struct pair_map by_name;
static tarry_stage *stages;
static uint32_t published_pipelines;

static image_string_id id_of(const char *name)
{
    return profiler_string_of(name ? name : "(null)");
}

tarry_device tarry_device_find(const char *type, int id)
{
    return (uint64_t)(uint32_t)id << 32 | id_of(type);
}

static uint32_t prime_from(uint32_t number)
{
    for (uint32_t divisor = 2; divisor * divisor <= number; divisor++) {
        if (number % divisor == 0) {
            number++;
            divisor = 1;
        }
    }
    return number;
}

static void leave_parents_image(void)
{
    published_pipelines = 0;
    for (tarry_stage *stage = stages; stage; stage = stage->next) {
        stage->ring = NULL;
        stage->pipeline->number = 0;
    }
}

tarry_pipeline *tarry_pipeline_find(const char *name, size_t frames)
{
    static struct observer observer = {.forked = leave_parents_image};
    static bool is_observing;
    if (!__atomic_exchange_n(&is_observing, true, __ATOMIC_RELAXED))
        profiler_observe(&observer);
    if (!profiler_start())
        return NULL;
    image_string_id id = id_of(name);
    tarry_pipeline *known = pair_map_get(&by_name, 0, id);
    if (known)
        return known;
    if (frames > PIPELINE_MAX_FRAMES) {
        rts_warn("a pipeline's ring holds at most %d frames, not %zu", PIPELINE_MAX_FRAMES, frames);
        frames = PIPELINE_MAX_FRAMES;
    }
    tarry_pipeline pipeline = {.own = {.record = {sizeof pipeline.own, IMAGE_PIPELINE},
                                       .name = id,
                                       .frames = frames ? (uint32_t)frames : PIPELINE_DEFAULT_FRAMES}};
    pipeline.name = profiler_text(id);
    pipeline.slots = prime_from(pipeline.own.frames);
    return pair_map_keep(&by_name, 0, id, &pipeline, sizeof pipeline);
}

__attribute__((noinline)) static struct image_stage_call *publish(tarry_stage *stage)
{
    tarry_pipeline *pipeline = stage->pipeline;
    if (!profiler_start())
        return NULL;
    RTS_LOCKED;
    if (!pipeline->number && profiler_append(&pipeline->own, sizeof pipeline->own, sizeof pipeline->own))
        pipeline->number = ++published_pipelines;
    if (stage->ring || !pipeline->number)
        return stage->ring;
    struct image_stage head = {.record.kind = IMAGE_STAGE, .pipeline = pipeline->number, .name = stage->name};
    struct image_stage *record =
        profiler_append(&head, sizeof head, sizeof head + stage->slots * sizeof *head.ring);
    if (record)
        __atomic_store_n(&stage->ring, record->ring, __ATOMIC_RELEASE);
    return stage->ring;
}

tarry_stage *tarry_stage_find(tarry_pipeline *pipeline, const char *name)
{
    if (!pipeline)
        return NULL;
    image_string_id id = id_of(name);
    tarry_stage *stage = pair_map_get(&by_name, (uintptr_t)pipeline, id);
    if (stage)
        return stage;
    tarry_stage initial = {.reciprocal = UINT64_MAX / pipeline->slots + 1,
                           .slots = pipeline->slots,
                           .name = id,
                           .pipeline = pipeline};
    profiler_timer_create(&initial.site.timer, &(struct timer_spec){.name = name,
                                                                    .group_name = PIPELINE_GROUP,
                                                                    .groups = TARRY_GROUP_USER,
                                                                    .flags = TIMER_ASYNC});
    RTS_LOCKED;
    if ((stage = pair_map_get(&by_name, (uintptr_t)pipeline, id)) ||
        !(stage = pair_map_keep(&by_name, (uintptr_t)pipeline, id, &initial, sizeof initial)))
        return stage;
    stage->next = stages;
    stages = stage;
    return publish(stage) ? stage : NULL;
}

static struct image_stage_call *slot_of(const tarry_stage *stage, struct image_stage_call *ring,
                                        uint64_t frame)
{
    if (unlikely(frame >> 32))
        return &ring[frame % stage->slots];
    return &ring[(unsigned __int128)(stage->reciprocal * frame) * stage->slots >>
                 64]; /* the same, without dividing */
}

/* NULL unless the ring has the frame. */
static struct image_stage_call *find_call(const tarry_stage *stage, uint64_t frame)
{
    struct image_stage_call *ring = stage ? __atomic_load_n(&stage->ring, __ATOMIC_ACQUIRE) : NULL;
    struct image_stage_call *call = ring ? slot_of(stage, ring, frame) : NULL;
    return call && __atomic_load_n(&call->frame, __ATOMIC_ACQUIRE) == frame ? call : NULL;
}

void tarry_stage_begin(tarry_stage *stage, uint64_t frame, tarry_device device)
{
    if (!stage || !profiler_may_start(stage->site.timer))
        return;
    struct image_stage_call *ring = __atomic_load_n(&stage->ring, __ATOMIC_ACQUIRE);
    if (unlikely(!ring) && !(ring = publish(stage)))
        return;
    struct image_stage_call *call = slot_of(stage, ring, frame);
    __atomic_store_n(&call->start, 0, __ATOMIC_RELAXED);
    __atomic_store_n(&call->frame, frame, __ATOMIC_RELEASE);
    __atomic_store_n(&call->end, 0, __ATOMIC_RELEASE);
    __atomic_store_n(&call->device_type, (uint32_t)device, __ATOMIC_RELEASE);
    __atomic_store_n(&call->device_id, (int32_t)(device >> 32), __ATOMIC_RELEASE);
    __atomic_store_n(&call->start, rts_ticks(), __ATOMIC_RELEASE);
}

void tarry_stage_end(tarry_stage *stage, uint64_t frame)
{
    struct image_stage_call *call = find_call(stage, frame);
    uint64_t start = call ? __atomic_load_n(&call->start, __ATOMIC_ACQUIRE) : 0;
    if (!start || __atomic_load_n(&call->end, __ATOMIC_RELAXED))
        return;
    uint64_t end = rts_ticks();
    if (end < start) /* another core's counter may be a little behind */
        end = start;
    __atomic_store_n(&call->end, end, __ATOMIC_RELEASE);
    spans_record(&stage->pipeline->track, stage->pipeline->name, &(tarry_span){&stage->site, 0, start}, end);
}

void tarry_stage_reset(tarry_stage *stage, uint64_t frame)
{
    struct image_stage_call *call = find_call(stage, frame);
    if (call)
        __atomic_store_n(&call->start, 0, __ATOMIC_RELAXED);
}
