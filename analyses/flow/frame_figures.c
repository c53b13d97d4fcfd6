#include "analyses/flow/frame_figures.h"

#include "reader/support/copy.h"
#include "reader/support/sorting.h"

#include <math.h>

/* Events that share frame numbers: those of one process, or of all. */
struct timeline {
    struct frame_event *events;
    size_t count;
};

/* Over all timelines. */
struct sums {
    double span, working, overlapped;
    GArray *frame_latencies; /* struct keyed */
};

static double share(double part, double whole)
{
    return whole > 0 ? part / whole : NAN;
}

static struct latency latency_of(struct keyed *times, size_t count)
{
    if (!count)
        return (struct latency){NAN, NAN, NAN, NAN};
    sort_keyed(times, count);
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += time_of_key(times[i].key);
    return (struct latency){.mean = sum / (double)count,
                            .median = time_of_key(times[(count - 1) / 2].key),
                            .p99 = time_of_key(times[(99 * count - 1) / 100].key),
                            .worst = time_of_key(times[count - 1].key)};
}

static bool same_process(const struct frame_event *a, const struct frame_event *b)
{
    return a->rank == b->rank && a->context == b->context;
}

static struct keyed *order_by_frame(const struct frame_event *events, size_t count)
{
    struct keyed *order = g_new(struct keyed, count);
    for (size_t i = 0; i < count; i++)
        order[i] = (struct keyed){events[i].frame, i};
    sort_keyed(order, count);
    return order;
}

static bool processes_repeat_frames(const struct frame_pipeline *pipeline)
{
    if (pipeline->process_count < 2)
        return false;
    struct keyed *order = order_by_frame(pipeline->events, pipeline->event_count);
    const struct frame_event **latest = g_new0(const struct frame_event *, pipeline->stage_count);
    bool repeat = false;
    for (size_t i = 0; i < pipeline->event_count && !repeat; i++) {
        const struct frame_event *event = &pipeline->events[order[i].index], *before = latest[event->stage];
        repeat = before && before->frame == event->frame && !same_process(before, event);
        latest[event->stage] = event;
    }
    g_free(latest);
    g_free(order);
    return repeat;
}

static void sort_by_frame(struct timeline line)
{
    g_autofree struct keyed *order = order_by_frame(line.events, line.count);
    g_autofree struct frame_event *unsorted = copy_bytes(line.events, line.count * sizeof *line.events);
    for (size_t first = 0, next = 0; first < line.count; first = next) {
        for (uint64_t frame = order[first].key; next < line.count && order[next].key == frame; next++)
            order[next].key = key_of_time(unsorted[order[next].index].start);
        sort_keyed(order + first, next - first);
    }
    for (size_t i = 0; i < line.count; i++)
        line.events[i] = unsorted[order[i].index];
}

/* Returns the frames that finished. They must have passed `last_stage`, unless that is -1. */
static uint64_t measure_frames(struct frame_pipeline *pipeline, struct timeline line, int last_stage,
                               struct sums *sums)
{
    uint64_t finished = 0;
    for (const struct frame_event *first = line.events, *next = first; first < line.events + line.count;
         first = next) {
        bool open = false, through = last_stage < 0;
        double end = first->end;
        for (; next < line.events + line.count && next->frame == first->frame; next++) {
            open |= next->open;
            through |= (int)next->stage == last_stage;
            end = MAX(end, next->end);
        }
        pipeline->frame_count++;
        if (open || !through)
            continue;
        finished++;
        struct keyed latency = {key_of_time(end - first->start), 0};
        g_array_append_val(sums->frame_latencies, latency);
    }
    return finished;
}

/* Sweeps over all starts and ends. Adds each stage's busy and overlapped time, not yet as shares,
 * and returns the timeline's span. */
static double measure_overlap(struct frame_pipeline *pipeline, struct timeline line, struct sums *sums)
{
    g_autofree struct keyed *starts = g_new(struct keyed, line.count);
    g_autofree struct keyed *ends = g_new(struct keyed, line.count);
    for (size_t i = 0; i < line.count; i++) {
        starts[i] = (struct keyed){key_of_time(line.events[i].start), line.events[i].stage};
        ends[i] = (struct keyed){key_of_time(line.events[i].end), line.events[i].stage};
    }
    sort_keyed(starts, line.count);
    sort_keyed(ends, line.count);

    size_t *frames_in = g_new0(size_t, pipeline->stage_count);
    size_t stages_at_work = 0;
    double before = 0;
    for (size_t started = 0, ended = 0; ended < line.count;) {
        bool is_start = started < line.count && starts[started].key <= ends[ended].key;
        struct keyed edge = is_start ? starts[started++] : ends[ended++];
        double now = time_of_key(edge.key);
        sums->working += stages_at_work > 0 ? now - before : 0;
        sums->overlapped += stages_at_work > 1 ? now - before : 0;
        before = now;
        if (is_start ? frames_in[edge.index]++ : --frames_in[edge.index])
            continue;
        stages_at_work += is_start ? 1 : -1;
        pipeline->stages[edge.index].busy += is_start ? -now : now;
        pipeline->stages[edge.index].overlap += is_start ? -sums->overlapped : sums->overlapped;
    }
    g_free(frames_in);
    return before - time_of_key(starts[0].key);
}

static void measure_timeline(struct frame_pipeline *pipeline, struct timeline line, int last_stage,
                             struct sums *sums)
{
    sort_by_frame(line);
    uint64_t finished = measure_frames(pipeline, line, last_stage, sums);
    double span = measure_overlap(pipeline, line, sums);
    double per_second = span > 0 ? 1e6 / span : 0;
    sums->span += span;
    pipeline->finished_frames += finished;
    pipeline->throughput += (double)finished * per_second;
    for (size_t i = 0; i < line.count; i++)
        pipeline->stages[line.events[i].stage].throughput += line.events[i].open ? 0 : per_second;
}

static void measure_latencies(struct frame_pipeline *pipeline)
{
    for (size_t i = 0; i < pipeline->event_count; i++) {
        const struct frame_event *event = &pipeline->events[i];
        struct frame_stage *stage = &pipeline->stages[event->stage];
        stage->open += event->open;
        stage->finished += !event->open;
        stage->time += event->open ? 0 : event->end - event->start;
        pipeline->span = MAX(pipeline->span, event->end);
    }
    struct keyed *times = g_new(struct keyed, pipeline->event_count);
    size_t *next = g_new0(size_t, pipeline->stage_count);
    for (size_t stage = 1; stage < pipeline->stage_count; stage++)
        next[stage] = next[stage - 1] + pipeline->stages[stage - 1].finished;
    for (size_t i = 0; i < pipeline->event_count; i++) {
        const struct frame_event *event = &pipeline->events[i];
        if (!event->open)
            times[next[event->stage]++] = (struct keyed){key_of_time(event->end - event->start), 0};
    }
    for (size_t i = 0; i < pipeline->stage_count; i++) {
        struct frame_stage *stage = &pipeline->stages[i];
        stage->latency =
            latency_of(stage->finished ? &times[next[i] - stage->finished] : NULL, stage->finished);
        stage->capacity = share(1e6 * stage->concurrency, stage->latency.mean);
    }
    g_free(next);
    g_free(times);
}

static int find_limiting_stage(const struct frame_pipeline *pipeline)
{
    int limiting = -1;
    double most = 0;
    for (size_t i = 0; i < pipeline->stage_count; i++) {
        double load = share(pipeline->stages[i].time, pipeline->stages[i].concurrency);
        if (load > most) {
            most = load;
            limiting = (int)i;
        }
    }
    return limiting;
}

void frame_figures_compute(struct frame_pipeline *pipeline, bool cut_short)
{
    measure_latencies(pipeline);
    pipeline->limiting = find_limiting_stage(pipeline);
    g_assert(pipeline->stage_count > 0);

    int last_stage = -1;
    for (size_t i = 0; cut_short && i < pipeline->stage_count; i++)
        if (pipeline->stages[i].finished || pipeline->stages[i].open)
            last_stage = (int)i;

    struct sums sums = {.frame_latencies = g_array_new(false, false, sizeof(struct keyed))};
    bool apart = processes_repeat_frames(pipeline);
    for (size_t first = 0, next = 0; first < pipeline->event_count; first = next) {
        while (next < pipeline->event_count &&
               (!apart || same_process(&pipeline->events[first], &pipeline->events[next])))
            next++;
        measure_timeline(pipeline, (struct timeline){pipeline->events + first, next - first}, last_stage,
                         &sums);
    }
    pipeline->latency =
        latency_of((struct keyed *)(void *)sums.frame_latencies->data, sums.frame_latencies->len);
    pipeline->overlap = share(sums.overlapped, sums.working);
    g_array_unref(sums.frame_latencies);

    for (struct frame_stage *stage = pipeline->stages; stage < pipeline->stages + pipeline->stage_count;
         stage++) {
        stage->overlap = share(stage->overlap, stage->busy);
        stage->busy = share(stage->busy, sums.span);
    }
}
