/* Output for exports that write millions of small pieces, where stdio's calls would take most of the
 * time. The file's error flag tells of a failure. */
#ifndef TARRY_VIEWS_EXPORT_SINK_H
#define TARRY_VIEWS_EXPORT_SINK_H

#include "base/macros.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { SINK_SIZE = 256 << 10 };

struct sink {
    FILE *file;
    char *bytes, *at;
    bool has_failed; /* there is no use in going on */
};

struct sink sink_open(FILE *file);
void sink_close(struct sink *sink);
/* Writes what the sink holds, and then these bytes. */
void sink_flush(struct sink *sink, const void *bytes, size_t size);

static inline void sink_put(struct sink *sink, const void *bytes, size_t size)
{
    if (unlikely(size > (size_t)(sink->bytes + SINK_SIZE - sink->at))) {
        sink_flush(sink, bytes, size);
        return;
    }
    memcpy(sink->at, bytes, size);
    sink->at += size;
}

static inline void sink_text(struct sink *sink, const char *text)
{
    sink_put(sink, text, strlen(text));
}

static inline void sink_string(struct sink *sink, const GString *string)
{
    sink_put(sink, string->str, string->len);
}

void sink_number(struct sink *sink, uint64_t number);
/* Exact to the nanosecond, which is not negative. */
void sink_microseconds(struct sink *sink, int64_t nanoseconds);
void sink_seconds(struct sink *sink, int64_t nanoseconds);

/* What `write` makes of the text, such as a JSON string or a CSV field, to be put many times. */
GString *sink_prepare(void (*write)(FILE *file, const char *text), const char *text);

/* An empty array that frees such strings with itself. */
GPtrArray *sink_prepared_list(void);

#endif
