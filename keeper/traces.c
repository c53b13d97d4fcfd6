#include "keeper/traces.h"

#include "base/files.h"
#include "format/trace_file.h"
#include "keeper/kept_file.h"

enum { CHUNKS_A_WRITE = 16, CHUNK_ROOM = sizeof(struct trace_chunk) + TRACE_CHUNK_BYTES };

static struct kept_file kept = {.file = -1};
static struct trace_file trace;
static int trace_error; /* ends the traces of all members */
static bool is_on, has_news;

bool traces_are_on(void)
{
    return is_on;
}

static void open_file(void)
{
    if (is_on)
        return;
    is_on = true;
    trace_error = kept_file_open(&kept, keeper.plan.trace_folder, TRACE_SUFFIX);
    trace_error = trace_error ? trace_error : trace_file_begin(&trace, kept.file);
    if (!trace_error && ftruncate(kept.file, (off_t)trace.written) != 0)
        trace_error = errno;
    has_news = true;
}

static off_t chunk_offset(const struct member *member, uint32_t position)
{
    uint64_t slot = member->mailbox->queue[position % SPOOL_TRACE_QUEUE] & (INT64_MAX >> 1);
    return (off_t)(SPOOL_IMAGE_OFFSET + slot + offsetof(struct trace_slot, chunk));
}

/* Returns its size with its head; 0 if it is no chunk. */
static size_t read_chunk(const struct member *member, off_t offset, struct trace_chunk *chunk)
{
    if (!read_all(member->file, offset, chunk, sizeof *chunk) || chunk->magic != TRACE_CHUNK_MAGIC ||
        !chunk->size || chunk->size > TRACE_CHUNK_BYTES ||
        !read_all(member->file, offset + (off_t)sizeof *chunk, chunk + 1, chunk->size))
        return 0;
    chunk->checksum = trace_chunk_checksum(chunk);
    return sizeof *chunk + chunk->size;
}

/* Chunks that cannot be written are dropped: in the profile they would take the disk all the same. */
static void take_some(struct member *member, uint32_t count)
{
    static struct trace_slot slot;
    static char batch[CHUNKS_A_WRITE * CHUNK_ROOM];
    off_t taken[CHUNKS_A_WRITE];
    size_t size = 0, found = 0;
    for (uint32_t i = 0; i < count; i++) {
        size_t length =
            read_chunk(member, taken[found] = chunk_offset(member, member->chunks_taken + i), &slot.chunk);
        memcpy(batch + size, &slot.chunk, length);
        size += length;
        found += length != 0;
    }
    trace_error = trace_error ? trace_error : trace_file_append(&trace, kept.file, batch, size);
    member->trace_error = member->trace_error ? member->trace_error : trace_error;
    for (size_t i = 0; i < found; i++)
        write_all(member->file, taken[i] + (off_t)offsetof(struct trace_chunk, size), &(uint32_t){0},
                  sizeof(uint32_t));
    __atomic_store_n(&member->mailbox->trace_written, trace.written, __ATOMIC_RELAXED);
    __atomic_store_n(&member->mailbox->trace_error, member->trace_error, __ATOMIC_RELAXED);
    __atomic_store_n(&member->mailbox->chunks_taken, member->chunks_taken += count, __ATOMIC_RELEASE);
}

bool traces_take_chunks(struct member *member)
{
    uint32_t queued =
        __atomic_load_n(&member->mailbox->chunks_queued, __ATOMIC_ACQUIRE) - member->chunks_taken;
    if (!queued || queued > SPOOL_TRACE_QUEUE)
        return false;
    open_file();
    for (uint32_t count; queued; queued -= count)
        take_some(member, count = queued < CHUNKS_A_WRITE ? queued : CHUNKS_A_WRITE);
    return has_news = true;
}

void traces_describe(struct snapshot *snapshot, const struct member *member)
{
    struct trace_status *status;
    struct trace_slot *slot;
    FOR_EACH_RECORD (status, IMAGE_TRACE_STATUS, snapshot) {
        if (!status->process) /* it had no keeper, and writes a file of its own */
            continue;
        open_file();
        status->written = trace.written;
        status->error = member->trace_error ? member->trace_error : status->error;
    }
    FOR_EACH_RECORD (slot, IMAGE_TRACE_SLOT, snapshot)
        if (slot->chunk.size <= TRACE_CHUNK_BYTES)
            memset(slot->bytes + slot->chunk.size, 0, TRACE_CHUNK_BYTES - slot->chunk.size);
}

void traces_publish(void)
{
    struct draft draft;
    if (kept.file < 0 || trace_error)
        return;
    if (has_news)
        trace_error = kept_file_publish(&kept);
    has_news = false;
    if (trace_error || kept_file_is_intact(&kept, trace.written))
        return;
    if (kept_file_begin_anew(&kept, &draft, keeper.plan.trace_folder, TRACE_SUFFIX) == 0)
        trace_error = kept_file_end_anew(&kept, &draft, kept_file_copy(&kept, draft.file, trace.written));
}
