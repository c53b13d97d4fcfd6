/* One row for each call, in the order in which a thread's calls ended. */
#include "reader/trace/cursor.h"
#include "views/export/export.h"
#include "views/export/sink.h"
#include "views/output/output.h"

static void write_stream(struct sink *sink, struct trace *trace, uint32_t index, GString *const *names)
{
    const struct trace_stream *stream = &trace->streams[index];
    g_autoptr(GString) place = g_string_new(NULL);
    g_string_printf(place, "%u,%u,%u,", stream->process->rank, stream->process->context, stream->thread);
    enum event_kind ending = stream->flags & THREAD_TRACK ? EVENT_INTERVAL : EVENT_EXIT;
    uint32_t cut_depth = 0; /* the open calls above it began before the trace */
    struct trace_cursor cursor;
    trace_cursor_open(&cursor, trace, index);
    for (const struct trace_event *event = &cursor.event; !sink->has_failed && trace_cursor_next(&cursor);) {
        if (event->kind == EVENT_ENTER)
            cut_depth = event->cut ? event->depth + 1 : MIN(cut_depth, event->depth);
        if (event->kind != ending || !trace->timers[event->timer].selected)
            continue;
        bool is_exit = ending == EVENT_EXIT;
        int64_t inclusive = (is_exit ? event->time : event->end) - event->start;
        sink_string(sink, place);
        sink_string(sink, names[event->timer]);
        sink_number(sink, event->depth);
        sink_text(sink, ",");
        sink_seconds(sink, event->start);
        sink_text(sink, ",");
        sink_seconds(sink, inclusive);
        sink_text(sink, ",");
        sink_seconds(sink, inclusive - (is_exit ? event->children : 0));
        if (is_exit && (event->cut || event->depth < cut_depth))
            sink_text(sink, ",false\n");
        else
            sink_text(sink, ",true\n");
    }
    trace_cursor_close(&cursor);
}

bool export_csv(const struct export_job *job, GError **error)
{
    struct trace *trace = trace_open(job->run, job->filter, error);
    if (!trace)
        return false;
    g_autoptr(GPtrArray) names = sink_prepared_list();
    for (uint32_t i = 0; i < trace->timer_count; i++)
        g_ptr_array_add(names, g_string_append(sink_prepare(csv_write_text, trace->timers[i].name), ","));
    struct sink sink = sink_open(job->file);
    sink_text(&sink,
              "rank,context,thread,name,depth,start_seconds,inclusive_seconds,exclusive_seconds,whole\n");
    for (uint32_t i = 0; i < trace->stream_count; i++)
        write_stream(&sink, trace, i, (GString **)names->pdata);
    sink_close(&sink);
    trace_print_notes(trace);
    trace_close(trace);
    return true;
}
