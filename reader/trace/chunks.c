#include "reader/trace/chunks.h"

#include "reader/support/copy.h"
#include "reader/support/readable.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

/* Threads that a killed process may have begun since its last snapshot. */
enum { MOST_UNLISTED_THREADS = 1 << 16 };

static void report(struct run *run, const char *path, const char *fault)
{
    g_autofree char *printable = text_printable(path);
    problems_add(run->problems, PROBLEM_BAD_FILE, "%s %s", printable, fault);
}

static void report_errno(struct run *run, const char *path)
{
    g_autofree char *fault = g_strconcat("cannot be read: ", g_strerror(errno), NULL);
    report(run, path, fault);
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

static bool is_plausible(const struct trace_chunk *chunk)
{
    return chunk->magic == TRACE_CHUNK_MAGIC && chunk->size <= TRACE_CHUNK_BYTES &&
           chunk->size >= trace_listed_depth(chunk->depth) * sizeof(uint32_t);
}

void chunk_index_free(struct chunk_index *index)
{
    if (index->offsets)
        g_array_unref(index->offsets);
    if (index->held)
        g_array_unref(index->held);
    g_free(index);
}

static struct chunk_index *index_of(GPtrArray *indexes, uint32_t thread)
{
    if (thread >= indexes->len)
        g_ptr_array_set_size(indexes, (int)thread + 1);
    if (!indexes->pdata[thread]) {
        struct chunk_index *index = indexes->pdata[thread] = g_new0(struct chunk_index, 1);
        index->thread = thread;
    }
    return indexes->pdata[thread];
}

static const char *check_file_header(int file, uint64_t size, const struct profile *profile)
{
    struct trace_file_header header = {0};
    ssize_t length = pread(file, &header, sizeof header, 0);
    if (size == 0)
        return "is empty";
    if (length < 0 || memcmp(header.magic, TRACE_MAGIC, MIN((size_t)length, sizeof header.magic)) != 0)
        return "is not a Tarry trace";
    if (header.version > TRACE_VERSION)
        return TRACE_TOO_NEW;
    if ((size_t)length < sizeof header)
        return "is cut short";
    if (header.version == 0 || header.header_size != sizeof header)
        return "has a garbled header";
    return header.process_start == profile->header.start.ticks ? NULL : "is the trace of another process";
}

static void list(struct chunk_index *index, const struct trace_chunk *chunk, uint64_t offset)
{
    if (!index->offsets) {
        index->offsets = g_array_new(FALSE, FALSE, sizeof offset);
        index->first_sequence = chunk->sequence;
        index->first_ticks = chunk->ticks;
    }
    if (index->offsets->len < CHUNKS_LISTED)
        g_array_append_val(index->offsets, offset);
    index->last_offset = offset;
    index->last_sequence = chunk->sequence;
}

/* Past the bytes that the image knows of, a writer may have been cut off: that is no fault. */
static const char *scan_file(int file, const struct profile *profile, uint64_t written, GPtrArray *indexes)
{
    struct stat status;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode))
        return "is not a file";
    uint64_t size = (uint64_t)status.st_size;
    const char *fault = check_file_header(file, size, profile);
    uint64_t offset = fault ? 0 : sizeof(struct trace_file_header);
    while (!fault) {
        struct trace_chunk chunk;
        bool has_head = read_at(file, &chunk, sizeof chunk, offset);
        if (has_head &&
            (!is_plausible(&chunk) || chunk.thread >= profile->thread_count + MOST_UNLISTED_THREADS)) {
            fault = "is garbled";
        } else if (!has_head || offset + sizeof chunk + chunk.size > size) {
            fault = "is cut short";
        } else {
            list(index_of(indexes, chunk.thread), &chunk, offset);
            offset += sizeof chunk + chunk.size;
        }
    }
    return offset < written ? fault : NULL;
}

static void clear_held(void *held)
{
    g_free(((struct held_chunk *)held)->copy);
}

static void hold(GPtrArray *indexes, const struct process *process, const struct trace_slot *slot,
                 bool is_packed)
{
    const struct trace_chunk *chunk = &slot->chunk;
    struct chunk_index *index = index_of(indexes, chunk->thread);
    if (index->offsets && chunk->sequence <= index->last_sequence)
        return;
    struct held_chunk held = {chunk->sequence, chunk->ticks,
                              (uint64_t)((const char *)chunk - (const char *)process->image), NULL};
    if (is_packed || !chunk->checksum)
        held.copy = copy_bytes(chunk, sizeof *chunk + chunk->size);
    if (!index->held) {
        index->held = g_array_new(FALSE, FALSE, sizeof held);
        g_array_set_clear_func(index->held, clear_held);
    }
    g_array_append_val(index->held, held);
}

/* A slot that was being reused while a snapshot was taken fails its checksum: that is no fault. */
static bool scan_image(const struct process *process, bool is_packed, GPtrArray *indexes)
{
    const struct profile *profile = process->profile;
    bool is_sound = true;
    for (uint32_t i = 0; i < profile->record_count; i++) {
        const struct trace_slot *slot = (const struct trace_slot *)profile->records[i];
        if (slot->record.kind != IMAGE_TRACE_SLOT || (slot->record.size >= sizeof *slot && !slot->chunk.size))
            continue;
        if (slot->record.size < sizeof *slot || !is_plausible(&slot->chunk) ||
            slot->chunk.thread >= profile->thread_count + MOST_UNLISTED_THREADS)
            is_sound = false;
        else if (!slot->chunk.checksum || slot->chunk.checksum == trace_chunk_checksum(&slot->chunk))
            hold(indexes, process, slot, is_packed);
    }
    return is_sound;
}

static int by_sequence(const void *a, const void *b)
{
    uint32_t left = ((const struct held_chunk *)a)->sequence,
             right = ((const struct held_chunk *)b)->sequence;
    return COMPARE(left, right);
}

/* Keeps the newest chunks that have no gap between them, if they continue the file's. */
static void order_held(struct chunk_index *index)
{
    g_array_sort(index->held, by_sequence);
    const struct held_chunk *held = (const struct held_chunk *)index->held->data;
    unsigned first = index->held->len - 1;
    while (first && held[first - 1].sequence + 1 == held[first].sequence)
        first--;
    if (!index->offsets) {
        index->first_sequence = held[first].sequence;
        index->first_ticks = held[first].ticks;
    } else if (held[first].sequence != index->last_sequence + 1) {
        first = index->held->len;
    }
    g_array_remove_range(index->held, 0, first);
}

GPtrArray *chunks_find(struct run *run, const struct process *process, const struct trace_status *status,
                       const char *path, bool *is_whole)
{
    GPtrArray *indexes = g_ptr_array_new();
    int file = open_file(path);
    const char *fault = file < 0 ? NULL : scan_file(file, process->profile, status->written, indexes);
    bool is_needed = status->written > sizeof(struct trace_file_header);
    if (file < 0 && is_needed)
        report_errno(run, path);
    if (fault)
        report(run, path, fault);
    if (file >= 0)
        close(file);
    bool is_sound = scan_image(process, run->files[process->file_index].size != 0, indexes);
    if (!is_sound)
        report(run, process->path, "has a garbled part of a trace");
    *is_whole = is_sound && !fault && (file >= 0 || !is_needed);

    unsigned kept = 0;
    for (unsigned i = 0; i < indexes->len; i++) {
        struct chunk_index *index = indexes->pdata[i];
        if (index && index->held)
            order_held(index);
        if (index)
            indexes->pdata[kept++] = index;
    }
    g_ptr_array_set_size(indexes, (int)kept);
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

/* The thread's first chunk from `*offset` on, which moves past it. */
static bool load(struct chunk_reader *reader, int file, uint32_t thread, uint64_t *offset)
{
    struct trace_chunk head;
    do {
        if (!read_at(file, &head, sizeof head, *offset) || !is_plausible(&head))
            return false;
        *offset += sizeof head + head.size;
    } while (head.thread != thread);
    struct trace_chunk *chunk = make_room(reader, &head);
    return read_at(file, chunk + 1, head.size, *offset - head.size) &&
           chunk->checksum == trace_chunk_checksum(chunk);
}

const struct trace_chunk *chunks_next(struct chunk_reader *reader, struct run *run,
                                      struct trace_stream *stream)
{
    const struct chunk_index *index = stream->chunks;
    if (index->offsets && reader->count < index->offsets->len)
        reader->next_offset = g_array_index(index->offsets, uint64_t, reader->count);
    uint64_t held_offset, *offset = &reader->next_offset;
    reader->path = stream->process->path;
    if (!index->offsets || reader->next_offset > index->last_offset) {
        if (!index->held || reader->next_held == index->held->len)
            return NULL;
        const struct held_chunk *held = &g_array_index(index->held, struct held_chunk, reader->next_held++);
        reader->path = stream->process->image_path;
        if (held->copy) {
            reader->count++;
            memcpy(make_room(reader, held->copy) + 1, held->copy + 1, held->copy->size);
            return reader->chunk;
        }
        held_offset = held->offset;
        offset = &held_offset;
    }
    int file = open_file(reader->path);
    if (file < 0) {
        report_errno(run, reader->path);
        stream->lost_end = true;
        return NULL;
    }
    bool is_sound = load(reader, file, index->thread, offset) &&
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
