#include "views/frames.h"

#include "format/pipeline.h"
#include "views/output/table.h"

#include <math.h>

/* The stages to show, as struct sortable: in the pipeline's order unless another was asked for. */
static GArray *choose_stages(const struct frame_pipeline *pipeline, const struct frame_options *options)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(struct sortable));
    for (size_t i = 0; i < pipeline->stage_count; i++) {
        const struct frame_stage *stage = &pipeline->stages[i];
        struct sortable row = {
            stage, stage->name, {[SORT_TIME] = stage->time, [SORT_CALLS] = (double)stage->finished}};
        if (filter_takes_timer(options->filter, stage->name, PIPELINE_GROUP))
            g_array_append_val(rows, row);
    }
    if (options->order.asked)
        order_sort(&options->order, (struct sortable *)rows->data, rows->len);
    return g_array_set_size(rows, order_limit(&options->order, rows->len, 0));
}

static bool *mark_chosen_stages(const struct frame_pipeline *pipeline, const struct frame_options *options)
{
    bool *chosen = g_new0(bool, pipeline->stage_count);
    g_autoptr(GArray) rows = choose_stages(pipeline, options);
    for (guint i = 0; i < rows->len; i++)
        chosen[(const struct frame_stage *)g_array_index(rows, struct sortable, i).item - pipeline->stages] =
            true;
    return chosen;
}

static void write_events(struct output *out, const struct frames *frames, const struct frame_options *options)
{
    static const struct column columns[] = {
        {"pipeline", NULL, COLUMN_TEXT, 0},    {"rank", NULL, COLUMN_INTEGER, 0},
        {"context", NULL, COLUMN_INTEGER, 0},  {"frame", NULL, COLUMN_INTEGER, 0},
        {"stage", NULL, COLUMN_TEXT, 0},       {"start", NULL, COLUMN_TIME, 0},
        {"end", NULL, COLUMN_TIME, 0},         {"seconds", NULL, COLUMN_TIME, 0},
        {"device_type", NULL, COLUMN_TEXT, 0}, {"device_id", NULL, COLUMN_INTEGER, 0}};
    struct table *table = table_open(out, "events", columns, G_N_ELEMENTS(columns));
    for (size_t p = 0; p < frames->count; p++) {
        const struct frame_pipeline *pipeline = &frames->pipelines[p];
        g_autofree bool *chosen = mark_chosen_stages(pipeline, options);
        for (size_t i = 0; i < pipeline->event_count; i++) {
            const struct frame_event *event = &pipeline->events[i];
            if (!chosen[event->stage])
                continue;
            table_text(table, pipeline->name);
            table_count(table, event->rank);
            table_count(table, event->context);
            table_count(table, event->frame);
            table_text(table, pipeline->stages[event->stage].name);
            /* Whole nanoseconds: the clock knows no more. */
            table_number(table, round(1e3 * event->start) / 1e3);
            table_number(table, event->open ? NAN : round(1e3 * event->end) / 1e3);
            table_number(table,
                         event->open ? NAN : (round(1e3 * event->end) - round(1e3 * event->start)) / 1e3);
            table_text(table, *event->device_type ? event->device_type : NULL);
            table_number(table, *event->device_type ? (double)event->device_id : NAN);
        }
    }
    table_close(table);
}

static void add_latency(struct table *table, const struct latency *latency)
{
    table_number(table, latency->mean);
    table_number(table, latency->median);
    table_number(table, latency->p99);
    table_number(table, latency->worst);
}

void view_stages(struct output *out, const struct frame_pipeline *pipelines, size_t count,
                 const struct frame_options *options)
{
    static const struct column columns[] = {
        {"pipeline", NULL, COLUMN_TEXT, 0},
        {"stage", "stage", COLUMN_TEXT, 0},
        {"frames", "frames", COLUMN_COUNT, 0},
        {"open_frames", "open", COLUMN_COUNT, COLUMN_SPARSE | COLUMN_BLANK_ZERO},
        {"mean", NULL, COLUMN_TIME, 0},
        {"median", "median", COLUMN_TIME, 0},
        {"p99", "99th", COLUMN_TIME, 0},
        {"worst", "worst", COLUMN_TIME, 0},
        {"throughput", "frames/s", COLUMN_NUMBER, 0},
        {"busy", "busy", COLUMN_SHARE, 0},
        {"overlap", "overlap", COLUMN_SHARE, 0},
        {"concurrency", "at once", COLUMN_COUNT, COLUMN_OPTIONAL},
        {"capacity", "at best/s", COLUMN_NUMBER, COLUMN_OPTIONAL},
        {"devices", "devices", COLUMN_TEXT, COLUMN_OPTIONAL | COLUMN_SPARSE},
        {"limiting", NULL, COLUMN_FLAG, 0}};
    struct table *table = table_open(out, "stages", columns, G_N_ELEMENTS(columns));
    for (size_t p = 0; p < count; p++) {
        const struct frame_pipeline *pipeline = &pipelines[p];
        g_autoptr(GArray) rows = choose_stages(pipeline, options);
        for (guint i = 0; i < rows->len; i++) {
            const struct frame_stage *stage = g_array_index(rows, struct sortable, i).item;
            bool limiting = stage - pipeline->stages == pipeline->limiting;
            table_text(table, pipeline->name);
            table_style(table, limiting ? STYLE_WARNING : STYLE_PLAIN);
            table_text(table, stage->name);
            table_count(table, stage->finished);
            table_count(table, stage->open);
            add_latency(table, &stage->latency);
            table_number(table, stage->throughput);
            table_number(table, stage->busy);
            table_number(table, stage->overlap);
            table_count(table, stage->concurrency);
            table_number(table, stage->capacity);
            table_text(table, stage->devices);
            table_number(table, limiting);
        }
    }
    table_close(table);
}

static void write_pipelines(struct output *out, const struct frames *frames)
{
    static const struct column columns[] = {
        {"pipeline", NULL, COLUMN_TEXT, 0},      {"processes", NULL, COLUMN_COUNT, 0},
        {"ring", NULL, COLUMN_COUNT, 0},         {"frames", NULL, COLUMN_COUNT, 0},
        {"finished", NULL, COLUMN_COUNT, 0},     {"seconds", NULL, COLUMN_TIME, 0},
        {"throughput", NULL, COLUMN_NUMBER, 0},  {"mean", NULL, COLUMN_TIME, 0},
        {"median", NULL, COLUMN_TIME, 0},        {"p99", NULL, COLUMN_TIME, 0},
        {"worst", NULL, COLUMN_TIME, 0},         {"overlap", NULL, COLUMN_SHARE, 0},
        {"limiting_stage", NULL, COLUMN_TEXT, 0}};
    struct table *table = table_open(out, "pipelines", columns, G_N_ELEMENTS(columns));
    for (size_t p = 0; p < frames->count; p++) {
        const struct frame_pipeline *pipeline = &frames->pipelines[p];
        table_text(table, pipeline->name);
        table_count(table, pipeline->process_count);
        table_count(table, pipeline->ring_frames);
        table_count(table, pipeline->frame_count);
        table_count(table, pipeline->finished_frames);
        table_number(table, pipeline->span);
        table_number(table, pipeline->throughput);
        add_latency(table, &pipeline->latency);
        table_number(table, pipeline->overlap);
        table_text(table, pipeline->limiting < 0 ? NULL : pipeline->stages[pipeline->limiting].name);
    }
    table_close(table);
}

static void describe_limit(struct output *out, const struct frame_pipeline *pipeline)
{
    if (pipeline->limiting < 0)
        return;
    const struct frame_stage *stage = &pipeline->stages[pipeline->limiting];
    output_item(out, STYLE_WARNING, "Limiting stage: ",
                "%s. It takes %s a frame, %u at a time, so it can pass %s frames a second.", stage->name,
                text_time(stage->latency.mean).text, stage->concurrency, text_number(stage->capacity).text);
    if (pipeline->stage_count > 1 && pipeline->overlap < 0.01)
        output_line(out, STYLE_PLAIN, "The stages do not overlap: each waits while another works.");
    else if (pipeline->stage_count > 1)
        output_line(out, STYLE_PLAIN, "Two or more stages are at work %s of the time.",
                    text_percent(pipeline->overlap).text);
}

static void describe_pipeline(struct output *out, const struct frame_pipeline *pipeline,
                              const struct frame_options *options, bool incomplete)
{
    if (!pipeline->frame_count) {
        output_heading(out, "Pipeline %s: no frames", pipeline->name);
        return;
    }
    g_autofree char *where = pipeline->process_count > 1
                                 ? g_strdup_printf(" on %u processes", pipeline->process_count)
                                 : g_strdup("");
    output_heading(out, "Pipeline %s: the last %s%s, in %s%s", pipeline->name,
                   text_counted(pipeline->frame_count, "frame").text, where, text_time(pipeline->span).text,
                   incomplete ? " (incomplete)" : "");
    if (pipeline->finished_frames)
        output_line(out, STYLE_PLAIN, "%s frames a second. Latency: median %s, 99th percentile %s, worst %s.",
                    text_number(pipeline->throughput).text, text_time(pipeline->latency.median).text,
                    text_time(pipeline->latency.p99).text, text_time(pipeline->latency.worst).text);
    if (pipeline->finished_frames < pipeline->frame_count)
        output_line(out, STYLE_PLAIN, "%s had not finished.",
                    text_counted(pipeline->frame_count - pipeline->finished_frames, "frame").text);
    describe_limit(out, pipeline);
    fputc('\n', out->file);
    view_stages(out, pipeline, 1, options);
}

void view_frames(struct output *out, const struct frames *frames, const struct frame_options *options,
                 bool incomplete)
{
    if (out->format != OUTPUT_TEXT) {
        json_flag(output_json(out), "complete", !incomplete);
        write_events(out, frames, options);
        view_stages(out, frames->pipelines, frames->count, options);
        write_pipelines(out, frames);
        return;
    }
    if (!frames->count)
        output_line(out, STYLE_PLAIN,
                    "This run has no pipeline%s. Programs record one with tarry_stage_begin.",
                    incomplete ? " in the files that could be read" : "");
    for (size_t i = 0; i < frames->count; i++)
        describe_pipeline(out, &frames->pipelines[i], options, incomplete);
}

static uint64_t write_differences(struct output *out, struct comparison *comparison, uint64_t limit)
{
    static const struct column columns[] = {{"frame", "frame", COLUMN_INTEGER, 0},
                                            {"differing_bytes", "bytes that differ", COLUMN_COUNT, 0},
                                            {"offset", "at offset", COLUMN_INTEGER, 0},
                                            {"output", "output", COLUMN_INTEGER, 0},
                                            {"reference", "reference", COLUMN_INTEGER, 0}};
    struct table *table = table_open(out, "differences", columns, G_N_ELEMENTS(columns));
    uint64_t listed = 0;
    for (struct frame_difference difference; comparison_next(comparison, &difference);) {
        if (limit && listed == limit)
            continue;
        listed++;
        for (size_t i = 0; i < MIN(difference.count, FIRST_DIFFERENCES); i++) {
            table_spare(table, i > 0);
            table_count(table, difference.frame);
            table_spare(table, i > 0);
            table_count(table, difference.count);
            table_count(table, difference.first[i].offset);
            table_count(table, difference.first[i].output);
            table_count(table, difference.first[i].reference);
        }
    }
    table_close(table);
    return listed;
}

bool view_comparison(struct output *out, struct comparison *comparison, uint64_t limit, bool *same,
                     GError **error)
{
    uint64_t listed = write_differences(out, comparison, limit);
    struct comparison_totals totals;
    if (!comparison_close(comparison, &totals, error))
        return false;
    *same = !totals.differing_frames && totals.output_size == totals.reference_size;

    struct json *json = output_json(out);
    json_flag(json, "same", *same);
    json_count(json, "frames", totals.frames);
    json_count(json, "differing_frames", totals.differing_frames);
    json_count(json, "differing_bytes", totals.differing_bytes);
    json_count(json, "output_size", totals.output_size);
    json_count(json, "reference_size", totals.reference_size);

    if (*same)
        output_line(out, STYLE_GOOD, "The files are the same: %s, %s.",
                    text_counted(totals.frames, "frame").text, text_counted(totals.output_size, "byte").text);
    if (totals.differing_frames)
        output_line(out, STYLE_BAD, "Differences in %s of %s: %s in all.%s",
                    text_count(totals.differing_frames).text, text_counted(totals.frames, "frame").text,
                    text_counted(totals.differing_bytes, "byte").text,
                    listed < totals.differing_frames ? " --limit 0 lists every frame." : "");
    if (totals.output_size == totals.reference_size)
        return true;
    g_autofree char *sizes = g_strdup_printf(
        "The output has %s and the reference %s; only what both have was compared.",
        text_counted(totals.output_size, "byte").text, text_count(totals.reference_size).text);
    output_line(out, STYLE_BAD, "%s", sizes);
    if (out->format == OUTPUT_CSV)
        g_printerr("%s\n", sizes);
    return true;
}
