/* Where a stream's chunks lie, and reading them in order. */
#ifndef TARRY_READER_TRACE_CHUNKS_H
#define TARRY_READER_TRACE_CHUNKS_H

#include "reader/trace/trace.h"

/* It takes 8 bytes for each chunk in the file, so that no stream has to look at another's. */
struct chunk_index {
    uint32_t thread; /* index in the image */
    GArray *offsets; /* uint64_t, in the trace file; NULL if that has none of the stream's */
    uint32_t first_sequence, last_sequence;
    uint64_t first_ticks;
    GPtrArray *held; /* struct trace_chunk *: copies of those in the image that follow the file's, or NULL */
};

/* Remembers the trace files that have been scanned, for the other processes in them. */
GHashTable *chunks_new_scans(void);
/* struct chunk_index * for each thread of the process that has chunks, by thread. What is wrong with
 * the files joins the run's problems, and clears `is_whole`. `path` lasts as long as `scans`. */
GPtrArray *chunks_find(GHashTable *scans, struct run *run, const struct process *process,
                       const struct trace_status *status, const char *path, bool *is_whole);
void chunk_index_free(struct chunk_index *index);

/* Start with all zeroes. No file stays open between calls. */
struct chunk_reader {
    struct trace_chunk *chunk;
    size_t capacity;
    uint32_t count;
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
