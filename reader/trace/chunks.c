#include "reader/trace/chunks.h"

#include "reader/runs/source.h"
#include "reader/support/copy.h"
#include "reader/support/readable.h"
#include "reader/trace/trace_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

/* Threads that a killed process may have begun since its last snapshot. */
enum { MOST_UNLISTED_THREADS = 1 << 16 };

static void report(struct run *run, const char *path, const char *fault)
{
    g_autofree char *printable = text_printable(path);
    problems_add(run->problems, PROBLEM_BAD_FILE, "%s %s", printable, fault);
}

/* A pipe in a trace's place must not hold the command up. */
static int open_file(const char *path)
{
    return open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}

static bool read_at(int file, void *bytes, size_t size, uint64_t offset)
{
    return pread(file, bytes, size, (off_t)offset) == (ssize_t)size;
}

void chunk_index_free(struct chunk_index *index)
{
    if (index->offsets)
        g_array_unref(index->offsets);
    if (index->held)
        g_ptr_array_unref(index->held);
    g_free(index);
}

/* From a thread's index in the image to its struct chunk_index. */
static GHashTable *new_threads(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)chunk_index_free);
}

static struct chunk_index *index_of(GHashTable *threads, uint32_t thread)
{
    struct chunk_index *index = g_hash_table_lookup(threads, GUINT_TO_POINTER(thread));
    if (!index) {
        index = g_new0(struct chunk_index, 1);
        index->thread = thread;
        g_hash_table_insert(threads, GUINT_TO_POINTER(thread), index);
    }
    return index;
}

struct scan {
    struct trace_file_header header;
    uint64_t end;          /* of the last good chunk */
    const char *fault;     /* of what lies there */
    GHashTable *processes; /* from each one's number to its threads, until it takes them */
};

static void free_scan(void *scan)
{
    g_hash_table_unref(((struct scan *)scan)->processes);
    g_free(scan);
}

GHashTable *chunks_new_scans(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_scan);
}

static GHashTable *threads_of(struct scan *scan, uint32_t process)
{
    GHashTable *threads = g_hash_table_lookup(scan->processes, GUINT_TO_POINTER(process));
    if (!threads)
        g_hash_table_insert(scan->processes, GUINT_TO_POINTER(process), threads = new_threads());
    return threads;
}

static void list(struct chunk_index *index, const struct trace_chunk *chunk, uint64_t offset)
{
    if (!index->offsets) {
        index->offsets = g_array_new(FALSE, FALSE, sizeof offset);
        index->first_sequence = chunk->sequence;
        index->first_ticks = chunk->ticks;
    }
    g_array_append_val(index->offsets, offset);
    index->last_sequence = chunk->sequence;
}

/* Goes on from where it stopped before: a live file grows. */
static void scan_file(struct scan *scan, const char *path)
{
    int file = open_file(path);
    if (file < 0) {
        scan->fault = fault_of_errno(errno);
        return;
    }
    uint64_t size;
    struct trace_chunk head;
    if (!(scan->fault = trace_file_read_header(file, &scan->header, &size)))
        for (scan->end = MAX(scan->end, sizeof scan->header);
             !(scan->fault = trace_file_read_chunk_head(file, size, scan->end, &head));
             scan->end += sizeof head + head.size)
            list(index_of(threads_of(scan, head.process), head.thread), &head, scan->end);
    close(file);
}

static bool can_have_thread(const struct profile *profile, uint32_t thread)
{
    return thread < profile->thread_count + MOST_UNLISTED_THREADS;
}

static gboolean is_of_no_thread(void *thread, void *index G_GNUC_UNUSED, void *profile)
{
    return !can_have_thread(profile, GPOINTER_TO_UINT(thread));
}

/* Past the bytes that the image knows of, a writer may have been cut off: that is no fault. */
static GHashTable *take_threads(GHashTable *scans, const char *path, struct profile *profile,
                                const struct trace_status *status, const char **fault)
{
    struct scan *scan = g_hash_table_lookup(scans, path);
    if (!scan) {
        scan = g_new0(struct scan, 1);
        scan->processes = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
        g_hash_table_insert(scans, (char *)path, scan);
    }
    if (!scan->end || scan->end < status->written)
        scan_file(scan, path);
    *fault = MAX(scan->end, sizeof scan->header) < status->written ? scan->fault : NULL;
    GHashTable *threads = g_hash_table_ref(threads_of(scan, status->process));
    g_hash_table_remove(scan->processes, GUINT_TO_POINTER(status->process));
    if (g_hash_table_foreach_remove(threads, is_of_no_thread, profile))
        *fault = "is garbled";
    if (scan->end && (scan->header.version != status->version ||
                      (status->version == 1 && scan->header.process_start != profile->header.start.ticks))) {
        g_hash_table_remove_all(threads);
        *fault = "is the trace of another process";
    }
    if (status->version == 1) /* no other process needs it */
        g_hash_table_remove(scans, path);
    return threads;
}

static void hold(struct chunk_index *index, const struct trace_chunk *chunk)
{
    if (index->offsets && chunk->sequence <= index->last_sequence)
        return;
    if (!index->held)
        index->held = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(index->held, copy_bytes(chunk, sizeof *chunk + chunk->size));
}

/* A slot that was being reused while a snapshot was taken fails its checksum: that is no fault. */
static bool scan_image(const struct profile *profile, GHashTable *threads)
{
    bool is_sound = true;
    for (uint32_t i = 0; i < profile->record_count; i++) {
        const struct trace_slot *slot = (const struct trace_slot *)profile->records[i];
        if (slot->record.kind != IMAGE_TRACE_SLOT || (slot->record.size >= sizeof *slot && !slot->chunk.size))
            continue;
        if (slot->record.size < sizeof *slot || !trace_chunk_is_plausible(&slot->chunk) ||
            !can_have_thread(profile, slot->chunk.thread))
            is_sound = false;
        else if (!slot->chunk.checksum || slot->chunk.checksum == trace_chunk_checksum(&slot->chunk))
            hold(index_of(threads, slot->chunk.thread), &slot->chunk);
    }
    return is_sound;
}

static int by_sequence(const void *left, const void *right)
{
    const struct trace_chunk *a = *(void *const *)left, *b = *(void *const *)right;
    return COMPARE(a->sequence, b->sequence);
}

/* Keeps the newest chunks that have no gap between them, if they continue the file's. */
static void order_held(struct chunk_index *index)
{
    g_ptr_array_sort(index->held, by_sequence);
    const struct trace_chunk *const *held = (void *)index->held->pdata;
    unsigned first = index->held->len - 1;
    while (first && held[first - 1]->sequence + 1 == held[first]->sequence)
        first--;
    if (!index->offsets) {
        index->first_sequence = held[first]->sequence;
        index->first_ticks = held[first]->ticks;
    } else if (held[first]->sequence != index->last_sequence + 1) {
        first = index->held->len;
    }
    g_ptr_array_remove_range(index->held, 0, first);
}

static gboolean hand_over(void *thread G_GNUC_UNUSED, void *index, void *indexes)
{
    if (((struct chunk_index *)index)->held)
        order_held(index);
    g_ptr_array_add(indexes, index);
    return true;
}

static int by_thread(const void *left, const void *right)
{
    const struct chunk_index *a = *(void *const *)left, *b = *(void *const *)right;
    return COMPARE(a->thread, b->thread);
}

GPtrArray *chunks_find(GHashTable *scans, struct run *run, const struct process *process,
                       const struct trace_status *status, const char *path, bool *is_whole)
{
    const char *fault;
    g_autoptr(GHashTable) threads = take_threads(scans, path, process->profile, status, &fault);
    if (fault)
        report(run, path, fault);
    bool is_sound = scan_image(process->profile, threads);
    if (!is_sound)
        report(run, process->path, "has a garbled part of a trace");
    *is_whole = is_sound && !fault;
    GPtrArray *indexes = g_ptr_array_new();
    g_hash_table_foreach_steal(threads, hand_over, indexes);
    g_ptr_array_sort(indexes, by_thread);
    return indexes;
}

static struct trace_chunk *make_room(struct chunk_reader *reader, const struct trace_chunk *head)
{
    size_t size = sizeof *head + head->size;
    if (size + CHUNK_SLACK > reader->capacity) {
        g_free(reader->chunk);
        reader->capacity = size + CHUNK_SLACK + MIN(size / 8, 4096);
        reader->chunk = g_malloc(reader->capacity);
    }
    *reader->chunk = *head;
    memset((char *)reader->chunk + size, 0, CHUNK_SLACK);
    return reader->chunk;
}

static bool load(struct chunk_reader *reader, int file, uint64_t offset)
{
    struct trace_chunk head;
    if (!read_at(file, &head, sizeof head, offset) || !trace_chunk_is_plausible(&head))
        return false;
    struct trace_chunk *chunk = make_room(reader, &head);
    return read_at(file, chunk + 1, head.size, offset + sizeof head) &&
           chunk->checksum == trace_chunk_checksum(chunk);
}

static const struct trace_chunk *next_held(struct chunk_reader *reader, const struct trace_stream *stream,
                                           uint32_t place)
{
    const GPtrArray *held = stream->chunks->held;
    if (!held || place >= held->len)
        return NULL;
    const struct trace_chunk *chunk = held->pdata[place];
    reader->path = stream->process->image_path;
    reader->count++;
    memcpy(make_room(reader, chunk) + 1, chunk + 1, chunk->size);
    return reader->chunk;
}

const struct trace_chunk *chunks_next(struct chunk_reader *reader, struct run *run,
                                      struct trace_stream *stream)
{
    const struct chunk_index *index = stream->chunks;
    uint32_t in_file = index->offsets ? index->offsets->len : 0;
    if (reader->count >= in_file)
        return next_held(reader, stream, reader->count - in_file);
    int file = open_file(reader->path = stream->process->path);
    if (file < 0) {
        report(run, reader->path, fault_of_errno(errno));
        stream->lost_end = true;
        return NULL;
    }
    bool is_sound = load(reader, file, g_array_index(index->offsets, uint64_t, reader->count)) &&
                    reader->chunk->sequence == index->first_sequence + reader->count;
    close(file);
    reader->count++;
    if (!is_sound)
        chunks_report_garbled(reader, run, stream);
    return is_sound ? reader->chunk : NULL;
}

void chunks_report_garbled(const struct chunk_reader *reader, struct run *run, struct trace_stream *stream)
{
    g_autofree char *fault =
        g_strdup_printf("is garbled in chunk %" PRIu32 " of thread %" PRIu32,
                        stream->chunks->first_sequence + reader->count - 1, stream->thread);
    report(run, reader->path, fault);
    stream->lost_end = true;
}

void chunks_close(struct chunk_reader *reader)
{
    g_free(reader->chunk);
    *reader = (struct chunk_reader){0};
}
