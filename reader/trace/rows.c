#include "reader/trace/rows.h"

#include "base/macros.h"

struct shelf {
    int64_t end;
    uint32_t level;
};

struct shelves {
    struct shelf *by_end;
    uint32_t count;
};

struct shelves *shelves_new(void)
{
    return g_new0(struct shelves, 1);
}

void shelves_free(struct shelves *shelves)
{
    if (shelves)
        g_free(shelves->by_end);
    g_free(shelves);
}

static uint32_t count_ended(const struct shelves *shelves, int64_t time)
{
    uint32_t low = 0, high = shelves->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (shelves->by_end[middle].end <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Takes the level that became free last, which needs the fewest if intervals come as they end. */
uint32_t shelves_place(struct shelves *shelves, int64_t start, int64_t end)
{
    uint32_t free = count_ended(shelves, start), place = count_ended(shelves, end);
    struct shelf shelf = {end, free ? shelves->by_end[free - 1].level : shelves->count};
    if (free) {
        memmove(shelves->by_end + free - 1, shelves->by_end + free, (place - free) * sizeof shelf);
        place--;
    } else {
        shelves->by_end = g_renew(struct shelf, shelves->by_end, shelves->count + 1);
        memmove(shelves->by_end + place + 1, shelves->by_end + place,
                (shelves->count++ - place) * sizeof shelf);
    }
    shelves->by_end[place] = shelf;
    return shelf.level;
}

static uint32_t count_levels(struct trace *trace, uint32_t stream)
{
    if (!(trace->streams[stream].flags & THREAD_TRACK))
        return 1;
    struct row_cursor row;
    row_cursor_open(&row, trace, &(struct row){stream, UINT32_MAX, 0});
    row_cursor_next(&row);
    uint32_t count = row.shelves->count;
    row_cursor_close(&row);
    return count;
}

GArray *rows_list(struct trace *trace)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(struct row));
    uint32_t last_thread = 0;
    for (uint32_t i = 0; i < trace->stream_count; i++) {
        const struct trace_process *process = trace->streams[i].process;
        if (i == process->first_stream)
            last_thread = trace->streams[i + process->stream_count - 1].thread;
        for (uint32_t level = 0, count = count_levels(trace, i); level < count; level++) {
            struct row row = {i, level, level ? ++last_thread : trace->streams[i].thread};
            g_array_append_val(rows, row);
        }
    }
    return rows;
}

char *row_label(const struct trace_stream *stream, uint32_t level)
{
    g_autofree char *label = trace_stream_label(stream);
    return level ? g_strdup_printf("%s (%u)", label, level + 1) : g_steal_pointer(&label);
}

void row_cursor_open(struct row_cursor *row, struct trace *trace, const struct row *which)
{
    trace_cursor_open(&row->cursor, trace, which->stream);
    row->level = which->level;
    row->shelves = trace->streams[which->stream].flags & THREAD_TRACK ? shelves_new() : NULL;
    row->is_inside = false;
}

static const struct trace_event *next_on_track(struct row_cursor *row)
{
    struct trace_event *event = &row->cursor.event;
    if (row->is_inside) {
        row->is_inside = false;
        event->kind = EVENT_EXIT;
        event->time = event->end;
        event->children = 0;
        return event;
    }
    while (trace_cursor_next(&row->cursor))
        if (event->kind == EVENT_INTERVAL && row->cursor.trace->timers[event->timer].selected &&
            shelves_place(row->shelves, event->start, event->end) == row->level) {
            row->is_inside = true;
            event->kind = EVENT_ENTER;
            return event;
        }
    return NULL;
}

const struct trace_event *row_cursor_next(struct row_cursor *row)
{
    if (unlikely(row->shelves))
        return next_on_track(row);
    const struct trace_event *event = &row->cursor.event;
    while (trace_cursor_next(&row->cursor)) {
        bool is_of_timer = event->kind <= EVENT_EXIT || event->kind == EVENT_ARGUMENT;
        if (is_of_timer ? row->cursor.trace->timers[event->timer].selected : event->kind != EVENT_INTERVAL)
            return event;
    }
    return NULL;
}

void row_cursor_close(struct row_cursor *row)
{
    trace_cursor_close(&row->cursor);
    shelves_free(row->shelves);
}
