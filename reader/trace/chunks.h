/* Where a stream's chunks lie, and reading them in order. */
#ifndef TARRY_READER_TRACE_CHUNKS_H
#define TARRY_READER_TRACE_CHUNKS_H

#include "reader/trace/trace.h"

#define TRACE_TOO_NEW "has a newer trace format than this Tarry reads; upgrade Tarry"

/* A chunk that had not left the image. */
struct held_chunk {
    uint32_t sequence;
    uint64_t ticks;
    uint64_t offset;          /* in the image's file */
    struct trace_chunk *copy; /* if that file cannot be relied on to hold it */
};

/* A stream's first chunks are listed, and later ones are found by skipping those of other threads. So
 * thousands of short threads are read quickly, and memory does not follow the trace's length. */
enum { CHUNKS_LISTED = 256 };

struct chunk_index {
    uint32_t thread; /* index in the image */
    GArray *offsets; /* uint64_t, in the trace file; NULL if that has none of the stream's */
    uint64_t last_offset;
    uint32_t first_sequence, last_sequence;
    uint64_t first_ticks;
    GArray *held; /* struct held_chunk: those that follow the file's, or NULL */
};

/* struct chunk_index * for each thread of the process that has chunks, by thread. What is wrong with
 * the files joins the run's problems, and clears `is_whole`. */
GPtrArray *chunks_find(struct run *run, const struct process *process, const struct trace_status *status,
                       const char *path, bool *is_whole);
void chunk_index_free(struct chunk_index *index);

/* Start with all zeroes. No file stays open between calls. */
struct chunk_reader {
    struct trace_chunk *chunk;
    size_t capacity;
    uint64_t next_offset;
    uint32_t next_held, count;
    const char *path; /* of the last chunk */
};

/* Zeroes that follow a chunk in memory: a decoder may run this far past its end before it checks. */
enum { CHUNK_SLACK = 16 + 10 * (IMAGE_MAX_COUNTERS + 1) };

/* NULL at the end, and at a bad chunk, which joins the run's problems. */
const struct trace_chunk *chunks_next(struct chunk_reader *reader, struct run *run,
                                      struct trace_stream *stream);
/* For what the decoder finds in the last chunk. */
void chunks_report_garbled(const struct chunk_reader *reader, struct run *run, struct trace_stream *stream);
void chunks_close(struct chunk_reader *reader);

#endif
