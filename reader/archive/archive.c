#include "reader/archive/archive.h"

#include "format/trace.h"
#include "reader/support/copy.h"
#include "reader/support/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>
#include <zstd.h>

/* An index takes under 200 bytes a file, and compresses to a tenth or so. */
enum { MOST_INDEX_RATIO = 1000, SMALL_INDEX = 64 << 20 };

static const char GARBLED[] = "is garbled";

struct archive_cursor {
    ZSTD_DCtx *context;
    struct buffer compressed, frame;
    uint64_t frame_number;
};

bool archive_begins(const char *bytes)
{
    uint32_t magic;
    memcpy(&magic, bytes, sizeof magic);
    return magic == ZSTD_MAGICNUMBER;
}

static const char *inflate_index(const struct buffer *compressed, GString *index)
{
    unsigned long long size = ZSTD_getFrameContentSize(compressed->bytes, compressed->size);
    if (size > MAX((unsigned long long)compressed->size * MOST_INDEX_RATIO, SMALL_INDEX))
        return GARBLED;
    g_string_set_size(index, size);
    return ZSTD_decompress(index->str, size, compressed->bytes, compressed->size) == size ? NULL : GARBLED;
}

static const char *read_index(const struct archive *archive, uint64_t file_size)
{
    struct archive_trailer trailer = {0};
    uint64_t end = file_size - MIN(file_size, sizeof trailer);
    size_t got;
    const char *fault = file_read(archive->descriptor, end, &trailer, sizeof trailer, &got);
    if (fault)
        return fault;
    if (memcmp(trailer.magic, ARCHIVE_MAGIC, sizeof trailer.magic) != 0)
        return "is cut short, or was not written by `tarry merge`";
    if (trailer.version > ARCHIVE_VERSION)
        return "has a newer format version than this Tarry reads; upgrade Tarry";
    if (trailer.index_size > end)
        return GARBLED;
    struct buffer compressed = {0};
    fault = file_read_into(archive->descriptor, end - trailer.index_size, trailer.index_size, &compressed);
    if (!fault)
        fault = inflate_index(&compressed, archive->index);
    buffer_free(&compressed);
    return fault;
}

const char *archive_open(struct run *run)
{
    int descriptor;
    struct stat status;
    const char *fault = file_open(AT_FDCWD, run->path, &descriptor, &status);
    if (fault)
        return fault;
    struct archive *archive = run->storage->archive = g_new(struct archive, 1);
    *archive = (struct archive){descriptor, archive_layout_new(), g_string_new(NULL), NULL};
    if ((fault = read_index(archive, (uint64_t)status.st_size)))
        return fault;
    return archive_unpack_index(archive->index, &archive->layout, run) ? NULL : GARBLED;
}

static const char *load_frame(const struct archive *archive, struct archive_cursor *cursor, uint64_t number)
{
    const struct archive_layout *layout = &archive->layout;
    const uint64_t *ends = (void *)layout->frame_ends->data;
    uint64_t start = number ? ends[number - 1] : 0, size = ends[number] - start;
    cursor->frame_number = UINT64_MAX;
    if (size > ZSTD_COMPRESSBOUND(ARCHIVE_FRAME_BYTES) || start > INT64_MAX / 2)
        return GARBLED;
    const char *fault = file_read_into(archive->descriptor, start, size, &cursor->compressed);
    if (fault ||
        (fault = buffer_resize(&cursor->frame,
                               MIN(layout->stream_size - number * ARCHIVE_FRAME_BYTES, ARCHIVE_FRAME_BYTES))))
        return fault;
    if (!cursor->context ||
        ZSTD_decompressDCtx(cursor->context, cursor->frame.bytes, cursor->frame.size,
                            cursor->compressed.bytes, cursor->compressed.size) != cursor->frame.size)
        return "lies in a garbled part of the archive";
    cursor->frame_number = number;
    return NULL;
}

const char *archive_read(const struct archive *archive, struct archive_cursor **cursor, uint64_t offset,
                         void *bytes, size_t size)
{
    if (!*cursor)
        *cursor =
            copy_bytes(&(struct archive_cursor){.context = ZSTD_createDCtx(), .frame_number = UINT64_MAX},
                       sizeof **cursor);
    for (size_t done = 0, piece; done < size; done += piece) {
        uint64_t number = (offset + done) / ARCHIVE_FRAME_BYTES,
                 within = (offset + done) % ARCHIVE_FRAME_BYTES;
        const char *fault = number == (*cursor)->frame_number ? NULL : load_frame(archive, *cursor, number);
        if (fault)
            return fault;
        piece = MIN(size - done, ARCHIVE_FRAME_BYTES - within);
        memcpy((char *)bytes + done, (*cursor)->frame.bytes + within, piece);
    }
    return NULL;
}

void archive_cursor_free(struct archive_cursor *cursor)
{
    ZSTD_freeDCtx(cursor->context);
    buffer_free(&cursor->compressed);
    buffer_free(&cursor->frame);
    g_free(cursor);
}

/* NULL for a member that is no trace. Its name never leads out of the folder. */
static char *unpacked_path(const struct archive *archive, const struct archive_member *member)
{
    if (!g_str_has_suffix(member->name, TRACE_SUFFIX))
        return NULL;
    g_autofree char *name = g_path_get_basename(member->name);
    return g_build_filename(archive->unpacked, name, NULL);
}

static bool unpack_member(struct source *source, const struct archive_member *member, const char *path,
                          GError **error)
{
    FILE *file = fopen(path, "we");
    if (!file)
        return read_fail(error, "cannot write %s: %s", path, g_strerror(errno));
    g_autofree char *block = g_malloc(ARCHIVE_FRAME_BYTES);
    const char *fault = NULL;
    for (uint64_t done = 0, size; done < member->size && !fault && !ferror(file); done += size) {
        size = MIN(member->size - done, ARCHIVE_FRAME_BYTES);
        fault =
            archive_read(source->run->storage->archive, &source->cursor, member->offset + done, block, size);
        fwrite(block, 1, fault ? 0 : size, file);
    }
    if (fault)
        problems_add(source->run->problems, PROBLEM_BAD_FILE, "%s/%s %s", source->run->path, member->name,
                     fault);
    bool written = !ferror(file);
    return (fclose(file) == 0 && written) ||
           read_fail(error, "cannot write %s: %s; TMPDIR can name another place", path, g_strerror(errno));
}

const char *run_unpack_traces(struct run *run, GError **error)
{
    struct archive *archive = run->storage->archive;
    if (!archive || archive->unpacked)
        return archive ? archive->unpacked : NULL;
    if (!(archive->unpacked = g_dir_make_tmp("tarry-XXXXXX", error)))
        return NULL;
    struct source source = source_of(run);
    struct progress progress = progress_begin("Unpacking traces");
    bool whole = true;
    for (guint i = 0; whole && i < archive->layout.members->len; i++) {
        const struct archive_member *member =
            &g_array_index(archive->layout.members, struct archive_member, i);
        g_autofree char *path = unpacked_path(archive, member);
        whole = !path || unpack_member(&source, member, path, error);
        progress_show(&progress, member->offset, archive->layout.stream_size);
    }
    progress_end(&progress);
    source_clear(&source);
    return whole ? archive->unpacked : NULL;
}

void archive_close(struct archive *archive)
{
    for (guint i = 0; archive->unpacked && i < archive->layout.members->len; i++) {
        g_autofree char *path =
            unpacked_path(archive, &g_array_index(archive->layout.members, struct archive_member, i));
        if (path)
            unlink(path);
    }
    if (archive->unpacked)
        rmdir(archive->unpacked);
    g_free(archive->unpacked);
    g_string_free(archive->index, true);
    archive_layout_clear(&archive->layout);
    close(archive->descriptor);
    g_free(archive);
}
