/* TAU's .trc files of 24-byte records, and the .edf files that name their ids. */
#include "format/tau/edf.h"
#include "reader/support/readable.h"
#include "reader/trace/replay/agenda.h"
#include "reader/trace/rows.h"
#include "views/export/export.h"
#include "views/export/sink.h"
#include "views/output/destination.h"

#include <errno.h>
#include <math.h>

struct record {
    int32_t id;
    uint16_t node, thread;
    int64_t parameter;
    uint64_t microseconds; /* since 1970 */
};

enum { LONGEST_MESSAGE = (1 << 26) - 1, INIT_PARAMETER = 3 };

struct value_definition {
    uint32_t name;
    bool is_counter;
};

struct writer {
    struct trace *trace;
    GArray *rows;
    struct sink sink;
    GArray *values;         /* struct value_definition; they follow the timers */
    uint32_t *value_places; /* [2 * name + is_counter]: place in `values` + 1 */
    uint64_t long_messages;
};

/* One row on its way into a file. */
struct source {
    struct agenda_item item;
    struct row_cursor row;
    const struct trace_event *event;
    uint16_t node, thread;
    enum { SOURCE_NEW, SOURCE_OPEN, SOURCE_FLUSHING } state;
    int64_t time; /* of its next record */
};

static inline uint64_t microseconds_of(const struct writer *writer, const struct source *source)
{
    return ((uint64_t)writer->trace->epoch_ns + (uint64_t)source->time) / 1000;
}

static inline void put(struct writer *writer, const struct source *source, int32_t id, int64_t parameter)
{
    struct record record = {id, source->node, source->thread, parameter, microseconds_of(writer, source)};
    sink_put(&writer->sink, &record, sizeof record);
}

static void put_wall_clock(struct writer *writer, const struct source *source, int32_t first_id,
                           int64_t parameter)
{
    put(writer, source, first_id, parameter);
    put(writer, source, TAU_EVENT_WALL_CLOCK, (int64_t)(microseconds_of(writer, source) / 1000000));
}

/* Id 0 is TAU's own. */
static inline uint32_t timer_definition(const struct trace *trace, uint32_t timer)
{
    return timer == TRACE_UNKNOWN_TIMER ? trace->timer_count : timer;
}

static int32_t value_id(struct writer *writer, uint32_t name, bool is_counter)
{
    uint32_t *place = &writer->value_places[2 * (size_t)name + is_counter];
    if (!*place) {
        g_array_append_val(writer->values, ((struct value_definition){name, is_counter}));
        *place = writer->values->len;
    }
    return tau_edf_id(writer->trace->timer_count + *place);
}

static void put_value(struct writer *writer, const struct source *source, const struct event_value *value)
{
    int32_t id = value_id(writer, value->name, false);
    double real = isnan(value->real) ? 0 : CLAMP(value->real, -0x1p62, 0x1p62);
    put(writer, source, id, 0);
    put(writer, source, id, value->type == VALUE_WHOLE ? value->whole : (int64_t)real);
    put(writer, source, id, 0);
}

static int64_t message_parameter(struct writer *writer, const struct event_message *message)
{
    uint64_t length = MIN(message->bytes, LONGEST_MESSAGE);
    uint64_t tag = (uint16_t)message->tag, peer = (uint16_t)message->peer;
    writer->long_messages += length < message->bytes;
    return (int64_t)((length & 0xffff) | (tag & 0xff) << 16 | (peer & 0xff) << 24 | length >> 16 << 32 |
                     tag >> 8 << 48 | peer >> 8 << 56);
}

static inline void put_event(struct writer *writer, struct source *source)
{
    const struct trace_event *event = source->event;
    const struct trace_process *process = source->row.cursor.stream->process;
    if (event->kind <= EVENT_EXIT)
        put(writer, source, tau_edf_id(timer_definition(writer->trace, event->timer)),
            event->kind == EVENT_ENTER ? 1 : -1);
    else if ((event->kind == EVENT_SEND || event->kind == EVENT_RECEIVE) && event->message.peer >= 0)
        put(writer, source, event->kind == EVENT_SEND ? TAU_EVENT_SEND : TAU_EVENT_RECEIVE,
            message_parameter(writer, &event->message));
    else if (event->kind == EVENT_VALUE)
        put_value(writer, source, &event->value);
    else if (event->kind == EVENT_FLUSH)
        put(writer, source, TAU_EVENT_FLUSH, source->state == SOURCE_FLUSHING ? -1 : 1);
    else if (event->kind == EVENT_COUNTERS)
        for (uint32_t i = 0; i < process->counter_count; i++)
            put(writer, source, value_id(writer, process->counters[i], true), event->counters[i]);
}

static inline void advance(struct source *source)
{
    source->event = row_cursor_next(&source->row);
    if (source->event)
        source->time = MAX(source->time, source->event->time);
}

/* Writes the records that the source has at its time. False if they were its last. */
static inline bool step(struct writer *writer, struct source *source)
{
    if (unlikely(source->state == SOURCE_NEW)) {
        put_wall_clock(writer, source, TAU_EVENT_INIT, INIT_PARAMETER);
        source->state = SOURCE_OPEN;
    }
    if (unlikely(!source->event)) {
        put_wall_clock(writer, source, TAU_EVENT_CLOSE, 0);
        return false;
    }
    put_event(writer, source);
    if (unlikely(source->event->kind == EVENT_FLUSH) && source->state == SOURCE_OPEN) {
        source->state = SOURCE_FLUSHING;
        source->time = MAX(source->time, source->event->end);
    } else {
        source->state = SOURCE_OPEN;
        advance(source);
    }
    return true;
}

static const struct row *row_at(const struct writer *writer, unsigned index)
{
    return &g_array_index(writer->rows, struct row, index);
}

static const struct trace_process *process_at(const struct writer *writer, unsigned index)
{
    return writer->trace->streams[row_at(writer, index)->stream].process;
}

/* Records have no context, so the threads of a node's further processes get further numbers. */
static void open_sources(struct writer *writer, struct source *sources, unsigned first, unsigned count)
{
    uint32_t base = 0, limit = 0;
    for (unsigned i = 0; i < count; i++) {
        const struct trace_process *process = process_at(writer, first + i);
        if (i && process != process_at(writer, first + i - 1))
            base = limit = process->rank == process_at(writer, first + i - 1)->rank ? limit : 0;
        uint32_t thread = base + row_at(writer, first + i)->thread;
        limit = MAX(limit, thread + 1);
        sources[i] = (struct source){.node = (uint16_t)process->rank, .thread = (uint16_t)thread};
        row_cursor_open(&sources[i].row, writer->trace, row_at(writer, first + i));
        advance(&sources[i]);
    }
}

static bool write_rows(struct writer *writer, unsigned first, unsigned count, const char *path,
                       GError **error)
{
    struct destination destination;
    if (!destination_open(&destination, path, error))
        return false;
    writer->sink = sink_open(destination.file);
    struct source *sources = g_new(struct source, count);
    open_sources(writer, sources, first, count);
    struct agenda agenda = {0};
    for (unsigned i = 0; i < count; i++)
        agenda_add(&agenda, &sources[i].item, sources[i].time);
    while (agenda.count && !writer->sink.has_failed) {
        struct source *source = (struct source *)agenda_first(&agenda).item;
        if (!step(writer, source))
            agenda_remove(&agenda, &source->item);
        else if (count > 1)
            agenda_move(&agenda, &source->item, source->time);
    }
    agenda_free(&agenda);
    for (unsigned i = 0; i < count; i++)
        row_cursor_close(&sources[i].row);
    g_free(sources);
    sink_close(&writer->sink);
    return destination_close(&destination, true, error);
}

static bool write_definitions(const struct writer *writer, const char *path, GError **error)
{
    const struct trace *trace = writer->trace;
    struct destination destination;
    if (!destination_open(&destination, path, error))
        return false;
    tau_edf_head(destination.file, trace->timer_count + writer->values->len);
    for (uint32_t i = 1; i <= trace->timer_count; i++) {
        const struct trace_timer *timer = &trace->timers[i % trace->timer_count];
        tau_edf_timer(destination.file, i, timer->group, timer->name);
    }
    for (unsigned i = 0; i < writer->values->len; i++) {
        const struct value_definition *value = &g_array_index(writer->values, struct value_definition, i);
        tau_edf_value(destination.file, trace->timer_count + 1 + i, trace->names[value->name],
                      value->is_counter);
    }
    tau_edf_tail(destination.file);
    return destination_close(&destination, true, error);
}

static bool writer_open(struct writer *writer, struct run *run, const struct filter *filter, GError **error)
{
    *writer = (struct writer){.trace = trace_open(run, filter, error)};
    if (!writer->trace)
        return false;
    writer->rows = rows_list(writer->trace);
    writer->values = g_array_new(FALSE, FALSE, sizeof(struct value_definition));
    writer->value_places = g_new0(uint32_t, 2 * (size_t)writer->trace->name_count);
    for (unsigned i = 0; i < writer->rows->len; i++)
        if (process_at(writer, i)->rank > UINT16_MAX || row_at(writer, i)->thread > UINT16_MAX)
            return read_fail(error, "TAU's traces hold no rank or thread above 65,535; try --format otf2");
    return true;
}

static bool writer_close(struct writer *writer, bool is_written)
{
    if (!writer->trace)
        return false;
    if (is_written)
        trace_print_notes(writer->trace);
    if (is_written && writer->long_messages)
        fprintf(stderr,
                "tarry: TAU's traces hold no length of 64 MiB or more; %s show one byte less than that.\n",
                text_counted(writer->long_messages, "record").text);
    g_array_unref(writer->rows);
    g_array_unref(writer->values);
    g_free(writer->value_places);
    trace_close(writer->trace);
    return is_written;
}

static bool write_each_row(struct writer *writer, const char *folder, GError **error)
{
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return read_fail(error, "cannot create %s: %s", folder, g_strerror(errno));
    for (unsigned i = 0; i < writer->rows->len; i++) {
        g_autofree char *path =
            g_strdup_printf("%s/tautrace.%u.%u.%u.trc", folder, process_at(writer, i)->rank,
                            process_at(writer, i)->context, row_at(writer, i)->thread);
        if (!write_rows(writer, i, 1, path, error))
            return false;
    }
    for (unsigned i = 0; i < writer->rows->len; i++) {
        g_autofree char *path = g_strdup_printf("%s/events.%u.edf", folder, process_at(writer, i)->rank);
        bool is_new = !i || process_at(writer, i)->rank != process_at(writer, i - 1)->rank;
        if (is_new && !write_definitions(writer, path, error))
            return false;
    }
    return true;
}

bool export_tau_trace(const struct export_job *job, GError **error)
{
    struct writer writer;
    bool is_written =
        writer_open(&writer, job->run, job->filter, error) && write_each_row(&writer, job->path, error);
    return writer_close(&writer, is_written);
}

bool export_tau_trace_merged(struct run *run, const char *trace_path, const char *edf_path, GError **error)
{
    struct writer writer;
    bool is_written = writer_open(&writer, run, NULL, error) &&
                      write_rows(&writer, 0, writer.rows->len, trace_path, error) &&
                      write_definitions(&writer, edf_path, error);
    return writer_close(&writer, is_written);
}
