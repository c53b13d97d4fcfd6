/* A run as one file. docs/formats.md describes the format in prose.
 *
 * It is a tar stream, cut into zstd frames of one size so that any part can be read alone. Last comes
 * a frame that zstd skips, with a compressed index and a trailer. Tarry reads only by the index. */
#ifndef TARRY_READER_ARCHIVE_ARCHIVE_H
#define TARRY_READER_ARCHIVE_ARCHIVE_H

#include "reader/runs/source.h"

#define ARCHIVE_MAGIC "TARRYRUN"

enum { ARCHIVE_VERSION = 1, ARCHIVE_FRAME_BYTES = 1 << 20 };

struct archive_trailer {
    uint64_t index_size; /* of the zstd frame before this */
    uint64_t version;
    char magic[8];
};

/* A file that was packed. */
struct archive_member {
    const char *name;
    uint64_t offset, size; /* in the stream */
};

struct archive_layout {
    uint64_t stream_size;
    GArray *frame_ends; /* uint64_t: offsets in the archive */
    GArray *members;    /* struct archive_member */
};

struct archive {
    int descriptor;
    struct archive_layout layout;
    GString *index; /* holds the names */
    char *unpacked; /* see run_unpack_traces */
};

struct archive_layout archive_layout_new(void);
void archive_layout_clear(struct archive_layout *layout);

/* The index. `files` are the run's, then its definitions, with offsets in the stream; `problems` is
 * from problems_pack. */
void archive_pack_index(GString *index, const struct archive_layout *layout, const struct run *run,
                        const struct run_file *files, const GString *problems);
bool archive_unpack_index(const GString *index, struct archive_layout *layout, struct run *run);

/* Whether a file with these first four bytes may be one. */
bool archive_begins(const char *bytes);
/* Fills in the run from the archive at run->path. Returns a fault. */
const char *archive_open(struct run *run);
void archive_close(struct archive *archive);

/* Reads from the stream. Each thread has its own cursor, which starts as NULL. Returns a fault. */
const char *archive_read(const struct archive *archive, struct archive_cursor **cursor, uint64_t offset,
                         void *bytes, size_t size);
void archive_cursor_free(struct archive_cursor *cursor);

#endif
