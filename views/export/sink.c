#include "views/export/sink.h"

#include <stdlib.h>

enum { LONGEST_NUMBER = 32 }; /* for which there is always room past SINK_SIZE */

static char triples[1000][4];

struct sink sink_open(FILE *file)
{
    for (int i = 0; i < 1000; i++)
        memcpy(triples[i], (char[]){(char)('0' + i / 100), (char)('0' + i / 10 % 10), (char)('0' + i % 10)},
               3);
    char *bytes = g_malloc(SINK_SIZE + LONGEST_NUMBER);
    return (struct sink){file, bytes, bytes, false};
}

void sink_flush(struct sink *sink, const void *bytes, size_t size)
{
    fwrite(sink->bytes, 1, (size_t)(sink->at - sink->bytes), sink->file);
    sink->at = sink->bytes;
    if (size > SINK_SIZE)
        fwrite(bytes, 1, size, sink->file);
    else
        sink->at = mempcpy(sink->at, bytes, size);
    sink->has_failed = ferror(sink->file);
}

void sink_close(struct sink *sink)
{
    sink_flush(sink, "", 0);
    g_free(sink->bytes);
}

static inline char *put_triple(char *at, uint64_t number)
{
    memcpy(at, triples[number], sizeof *triples);
    return at + 3;
}

static inline char *put_number(char *at, uint64_t number)
{
    uint16_t groups[7];
    int count = 0;
    for (; number >= 1000; number /= 1000)
        groups[count++] = (uint16_t)(number % 1000);
    int zeroes = (number < 100) + (number < 10);
    uint32_t digits;
    memcpy(&digits, triples[number], sizeof digits);
    digits >>= 8 * zeroes; /* little-endian, as all of Tarry */
    memcpy(at, &digits, sizeof digits);
    at += 3 - zeroes;
    while (count)
        at = put_triple(at, groups[--count]);
    return at;
}

static inline void end_at(struct sink *sink, char *at)
{
    sink->at = at;
    if (unlikely(at > sink->bytes + SINK_SIZE))
        sink_flush(sink, "", 0);
}

void sink_number(struct sink *sink, uint64_t number)
{
    end_at(sink, put_number(sink->at, number));
}

void sink_microseconds(struct sink *sink, int64_t nanoseconds)
{
    char *at = put_number(sink->at, (uint64_t)nanoseconds / 1000);
    *at++ = '.';
    end_at(sink, put_triple(at, (uint64_t)nanoseconds % 1000));
}

void sink_seconds(struct sink *sink, int64_t nanoseconds)
{
    uint32_t fraction = (uint32_t)((uint64_t)nanoseconds % 1000000000);
    char *at = put_number(sink->at, (uint64_t)nanoseconds / 1000000000);
    *at++ = '.';
    at = put_triple(at, fraction / 1000000);
    at = put_triple(at, fraction / 1000 % 1000);
    end_at(sink, put_triple(at, fraction % 1000));
}

GString *sink_prepare(void (*write)(FILE *file, const char *text), const char *text)
{
    char *bytes = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&bytes, &size);
    if (!file)
        g_error("out of memory");
    write(file, text);
    fclose(file);
    GString *prepared = g_string_new_len(bytes, (gssize)size);
    free(bytes);
    return prepared;
}

static void free_string(void *string)
{
    g_string_free(string, TRUE);
}

GPtrArray *sink_prepared_list(void)
{
    return g_ptr_array_new_with_free_func(free_string);
}
