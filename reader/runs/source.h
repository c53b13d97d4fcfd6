/* The bytes of a run's files, wherever they lie. Private to the reader. */
#ifndef TARRY_READER_RUNS_SOURCE_H
#define TARRY_READER_RUNS_SOURCE_H

#include "reader/runs/run.h"

#include <sys/stat.h>

/* Faults are phrases that follow a file's name, such as "is cut short". They last as long as the
 * program. Functions that return one return NULL for success. */
#define FAULT_CUT_SHORT "is cut short"
#define FAULT_NOT_REGULAR "is not a regular file"
#define FAULT_NO_MEMORY "needs more memory than there is"
const char *fault_printf(const char *format, ...) G_GNUC_PRINTF(1, 2);
const char *fault_of_errno(int number);

/* The most that is read at once: a process's image, or a thread's text. */
#define LARGEST_FILE (UINT64_C(16) << 30)

struct run_storage {
    struct archive *archive; /* or NULL */
    unsigned metric_count;   /* of TAU's text: the MULTI__ folders, or 1 */
    /* Of tauprofile.xml: the part that defines the timers of all threads, and what it says. */
    struct run_file definitions;
    struct xml_definitions *defined;
    GStringChunk *names;       /* of the files */
    GHashTable *moved_entries; /* see entries.c */
};

/* By rank, context and thread. */
int run_file_compare(const struct run_file *a, const struct run_file *b);

/* A native file's name without folder and suffix. Free it with g_free. */
char *run_file_stem(const struct run_file *file);

/* Tells one state of a process from another: later ones have larger values. */
static inline int64_t image_moment_ns(const struct image_header *image)
{
    return image->latest[image->beats % 2].monotonic_ns;
}

/* Starts as zeroes, and keeps its memory for the next file. The bytes are aligned, and a NUL follows. */
struct buffer {
    char *bytes;
    size_t size, capacity;
};

/* Keeps the bytes that were there. */
const char *buffer_resize(struct buffer *buffer, uint64_t size);
void buffer_free(struct buffer *buffer);

/* Opens a regular file for reading, and never waits for a pipe or a device. */
const char *file_open(int folder, const char *name, int *descriptor, struct stat *status);
/* Reads up to `size` bytes; fewer only at the end of the file. */
const char *file_read(int descriptor, uint64_t offset, void *bytes, size_t size, size_t *got);
const char *file_read_into(int descriptor, uint64_t offset, uint64_t size, struct buffer *buffer);

/* One for each thread that reads. */
struct source {
    const struct run *run;
    int folder; /* a descriptor, once it is needed */
    int file;   /* the last that was read, since the next rank is likely to lie in it too */
    const char *file_name;
    struct archive_cursor *cursor;
};

struct source source_of(const struct run *run);
const char *source_read(struct source *source, const struct run_file *file, struct buffer *buffer);
/* Sets source->file. `name` lasts as long as the run. */
const char *source_open_file(struct source *source, const char *name);
void source_clear(struct source *source);

/* Opens a folder for use with file_open. */
int folder_open(const char *path);

#endif
