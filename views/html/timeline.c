/* The trace: calls and messages of up to 64 ranks. */
#include "reader/trace/replay/replay.h"
#include "views/html/page.h"
#include "views/html/slices.h"

#include <math.h>

enum {
    MOST_RANKS = 64,
    RANKS_IN_A_ROW = 8, /* neighbours are taken together, since it is they who exchange messages */
    MOST_TRACKS = 128,
    MOST_ROWS = 16,
    MOST_SLICES = 100000,
    MOST_MESSAGES = 10000,
};

struct track {
    int index; /* among those shown, or -1 */
    GArray *rows[MOST_ROWS];
};

struct arrow {
    int from, to; /* tracks */
    int64_t sent, received;
    uint64_t bytes;
    int32_t tag;
    uint32_t lot; /* it is kept while the lot is under the limit */
};

struct timeline {
    struct trace *trace;
    struct time_window window;
    struct track *tracks; /* by stream */
    int track_count;
    struct slices slices;
    GArray *arrows;
    uint64_t messages;
    uint32_t lot_limit;
    bool too_deep;
};

/* Runs of neighbours, evenly spread; and the busiest rank. */
static char *chosen_ranks(const struct page *page)
{
    const struct model *model = page->model;
    GString *list = g_string_new(NULL);
    uint32_t runs = MOST_RANKS / RANKS_IN_A_ROW;
    for (uint32_t i = 0; i < MIN(model->rank_count, MOST_RANKS); i++) {
        uint64_t skipped = model->rank_count - MIN(model->rank_count, MOST_RANKS);
        g_string_append_printf(list, "%u,",
                               model->ranks[i + skipped * (i / RANKS_IN_A_ROW) / (runs - 1)].rank);
    }
    g_string_append_printf(list, "%u", model->ranks[page->report.workload.busiest].rank);
    return g_string_free(list, FALSE);
}

static void choose_tracks(struct timeline *timeline)
{
    const struct trace *trace = timeline->trace;
    uint32_t each =
        trace->stream_count <= MOST_TRACKS ? MOST_TRACKS : MAX(MOST_TRACKS / trace->process_count, 1);
    for (uint32_t i = 0; i < trace->stream_count; i++) {
        bool shown =
            i - trace->streams[i].process->first_stream < each && timeline->track_count < MOST_TRACKS;
        timeline->tracks[i].index = shown ? timeline->track_count++ : -1;
    }
}

static void add_call(struct timeline *timeline, const struct trace_event *event, uint32_t row, int64_t start,
                     int64_t end)
{
    struct track *track = &timeline->tracks[event->stream];
    if (track->index < 0 || end < timeline->window.from || start > timeline->window.to)
        return;
    if (row >= MOST_ROWS) {
        timeline->too_deep = true;
        return;
    }
    if (!track->rows[row])
        track->rows[row] = slices_new_row(&timeline->slices);
    slices_add(&timeline->slices, track->rows[row], event->timer, MAX(start, timeline->window.from),
               MIN(end, timeline->window.to));
}

/* Spans may overlap: each goes to the first row under the root that is free by then. */
static uint32_t free_row(const struct track *track, int64_t start)
{
    uint32_t row = 1;
    while (row < MOST_ROWS && track->rows[row] &&
           g_array_index(track->rows[row], struct slice, track->rows[row]->len - 1).end > start)
        row++;
    return row;
}

static void thin_arrows(struct timeline *timeline)
{
    struct arrow *arrows = (struct arrow *)timeline->arrows->data;
    guint kept = 0;
    timeline->lot_limit -= timeline->lot_limit / 4;
    for (guint i = 0; i < timeline->arrows->len; i++)
        if (arrows[i].lot <= timeline->lot_limit)
            arrows[kept++] = arrows[i];
    g_array_set_size(timeline->arrows, kept);
}

static void add_message(struct timeline *timeline, const struct trace_event *event,
                        const struct replay_call *send)
{
    struct arrow arrow = {timeline->tracks[send->stream].index,
                          timeline->tracks[event->stream].index,
                          send->start,
                          event->time,
                          event->message.bytes,
                          event->message.tag,
                          0};
    if (arrow.from < 0 || arrow.to < 0 || arrow.received < timeline->window.from ||
        arrow.sent > timeline->window.to)
        return;
    arrow.lot = (uint32_t)timeline->messages++ * 2654435769U; /* by the golden ratio: even, with no period */
    if (arrow.lot <= timeline->lot_limit && g_array_append_val(timeline->arrows, arrow)->len > MOST_MESSAGES)
        thin_arrows(timeline);
}

static void read_events(struct timeline *timeline)
{
    struct replay *replay = replay_open(timeline->trace, 0);
    const struct replay_match *match = replay_match(replay);
    for (const struct trace_event *event; (event = replay_next(replay));) {
        if (event->kind == EVENT_EXIT)
            add_call(timeline, event, event->depth, event->start, event->time);
        else if (event->kind == EVENT_INTERVAL)
            add_call(timeline, event, free_row(&timeline->tracks[event->stream], event->time), event->time,
                     event->end);
        else if (event->kind == EVENT_RECEIVE && match->awaited)
            add_message(timeline, event, match->awaited);
    }
    replay_close(replay);
}

/* In `unit`s: the gap from the slice before, the length and the name. For several calls the name is
 * -1 - name, and their number and percentage of the length follow. */
static void add_row(struct page *page, const struct trace *trace, const GArray *row, int64_t unit)
{
    struct json *json = page->json;
    int64_t at = 0;
    json_begin_array(json, NULL);
    for (guint i = 0; i < row->len; i++) {
        const struct slice *slice = &g_array_index(row, struct slice, i);
        const struct trace_timer *timer = &trace->timers[slice->timer];
        double name = page_name(page, timer->name, timer->flags);
        int64_t start = slice->start / unit, end = slice->end / unit;
        json_number(json, NULL, (double)(start - at));
        json_number(json, NULL, (double)(end - start));
        json_number(json, NULL, slice->calls > 1 ? -1 - name : name);
        at = end;
        if (slice->calls > 1) {
            json_count(json, NULL, slice->calls);
            json_number(json, NULL,
                        trunc(100 * (double)slice->busy / (double)MAX(slice->end - slice->start, 1)));
        }
    }
    json_end_array(json);
}

static void add_track(struct page *page, const struct timeline *timeline, uint32_t index, int64_t unit)
{
    const struct trace_stream *stream = &timeline->trace->streams[index];
    g_autofree char *process = trace_process_label(stream->process), *thread = trace_stream_label(stream);
    g_autofree char *label =
        g_strconcat(process, stream->process->stream_count > 1 ? ", " : NULL, thread, NULL);
    json_begin_object(page->json, NULL);
    page_text(page, "label", label);
    json_begin_array(page->json, "rows");
    for (int row = 0; row < MOST_ROWS; row++)
        if (timeline->tracks[index].rows[row])
            add_row(page, timeline->trace, timeline->tracks[index].rows[row], unit);
    json_end_array(page->json);
    json_end_object(page->json);
}

static void add_notes(struct page *page, const struct timeline *timeline)
{
    const struct trace *trace = timeline->trace;
    json_begin_array(page->json, "notes");
    if (page->model->rank_count > MOST_RANKS || (uint32_t)timeline->track_count < trace->stream_count)
        page_sentence(page, NULL, "It shows %d of %s; --rank and --thread pick others.",
                      timeline->track_count, text_counted(page->model->thread_count, "thread").text);
    if (timeline->slices.resolution)
        page_sentence(page, NULL, "Calls under %s are merged; --from and --to give more detail.",
                      text_time((double)timeline->slices.resolution / 1e3).text);
    if (timeline->too_deep)
        page_sentence(page, NULL, "Calls over %d deep are left out.", MOST_ROWS - 1);
    g_autoptr(GPtrArray) lacks = trace_notes(trace);
    for (guint i = 0; i < MIN(lacks->len, 10); i++)
        page_sentence(page, NULL, "%s", (const char *)lacks->pdata[i]);
    json_end_array(page->json);
}

static void add_timeline(struct page *page, const struct timeline *timeline)
{
    struct json *json = page->json;
    int64_t unit = MAX(timeline->slices.resolution / 256, 1);
    json_begin_object(json, "timeline");
    json_number(json, "unit", (double)unit);
    json_begin_array(json, "tracks");
    for (uint32_t i = 0; i < timeline->trace->stream_count; i++)
        if (timeline->tracks[i].index >= 0)
            add_track(page, timeline, i, unit);
    json_end_array(json);
    json_begin_array(json, "messages");
    for (guint i = 0; i < timeline->arrows->len; i++) {
        const struct arrow *arrow = &g_array_index(timeline->arrows, struct arrow, i);
        int64_t sent = arrow->sent / unit, received = arrow->received / unit;
        JSON_NUMBERS(json, NULL, arrow->from, arrow->to, (double)sent, (double)(received - sent),
                     (double)arrow->bytes, arrow->tag);
    }
    json_end_array(json);
    json_count(json, "messageCount", timeline->messages);
    add_notes(page, timeline);
    json_end_object(json);
}

void page_timeline(struct page *page, struct time_window window)
{
    if (page->model->run->format != RUN_NATIVE)
        return;
    g_autofree char *ranks = chosen_ranks(page);
    struct filter filter = {0};
    filter_add_ranks(&filter, ranks, NULL);
    struct filter with_threads = {.ranks = filter.ranks, .threads = page->filter->threads};
    struct trace *trace = trace_open(page->model->run, &with_threads, NULL);
    if (trace) {
        g_autofree struct track *tracks = g_new0(struct track, trace->stream_count);
        g_autoptr(GArray) arrows = g_array_new(FALSE, FALSE, sizeof(struct arrow));
        struct timeline timeline = {.trace = trace,
                                    .window = window,
                                    .tracks = tracks,
                                    .slices = slices_make(MOST_SLICES),
                                    .arrows = arrows,
                                    .lot_limit = UINT32_MAX};
        choose_tracks(&timeline);
        read_events(&timeline);
        if (timeline.slices.count)
            add_timeline(page, &timeline);
        else if (window.from > 0)
            read_fail(page->error ? NULL : &page->error, "--from lies past the end of the trace, at %s",
                      text_time((double)trace->duration / 1e3).text);
        slices_clear(&timeline.slices);
        trace_close(trace);
    }
    filter_clear(&filter);
}
