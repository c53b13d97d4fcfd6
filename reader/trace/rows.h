/* For formats that know only threads of nested calls. A thread is one row; a track, whose calls may
 * overlap, is as many as it needs. Rows leave out the timers that are not selected. */
#ifndef TARRY_READER_TRACE_ROWS_H
#define TARRY_READER_TRACE_ROWS_H

#include "reader/trace/cursor.h"

/* Hands out levels, from 0, so that the intervals of one level follow each other. */
struct shelves;

struct shelves *shelves_new(void);
uint32_t shelves_place(struct shelves *shelves, int64_t start, int64_t end);
void shelves_free(struct shelves *shelves);

struct row {
    uint32_t stream, level;
    uint32_t thread; /* the stream's number at level 0; above it, one that the process does not use */
};

/* struct row, by stream and level. */
GArray *rows_list(struct trace *trace);
/* Free it with g_free. */
char *row_label(const struct trace_stream *stream, uint32_t level);

struct row_cursor {
    struct trace_cursor cursor;
    uint32_t level;
    struct shelves *shelves; /* tracks only */
    bool is_inside;          /* an interval */
};

void row_cursor_open(struct row_cursor *row, struct trace *trace, const struct row *which);
/* NULL at the end. Time never goes back, and an interval comes as an enter and an exit. */
const struct trace_event *row_cursor_next(struct row_cursor *row);
void row_cursor_close(struct row_cursor *row);

#endif
