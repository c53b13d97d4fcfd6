/* Each thread's chunks: where they lie, and when they go to the file. */
#include "profiler/trace/trace.h"

#include "profiler/trace/events.h"
#include "profiler/trace/file.h"

#include <errno.h>

static void set_size(struct trace_slot *slot, uint32_t size)
{
    __atomic_store_n(&slot->chunk.size, size, __ATOMIC_RELEASE);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

static void begin_chunk(struct thread *thread, struct trace_slot *slot, uint32_t sequence)
{
    struct trace_buffer *buffer = thread->trace;
    uint32_t listed_bytes = trace_listed_depth(buffer->depth) * sizeof *buffer->open;
    set_size(slot, 0);
    slot->chunk = (struct trace_chunk){
        .magic = TRACE_CHUNK_MAGIC,
        .thread = thread->index,
        .sequence = sequence,
        .ticks = buffer->ticks,
        .depth = buffer->depth,
        .process = trace_file_process(),
    };
    memcpy(slot->bytes, buffer->open, listed_bytes);
    set_size(slot, listed_bytes);
    buffer->slot = slot;
    buffer->site = buffer->request = buffer->instance = 0;
    memset(buffer->counters, 0, sizeof buffer->counters);
}

void trace_thread_begin(struct thread *thread)
{
    RTS_LOCKED;
    if (!trace_file_open())
        return;
    struct trace_buffer *buffer = rts_allocate(sizeof *buffer);
    struct trace_slot *slot = buffer ? trace_file_take_slot() : NULL;
    if (!slot) {
        trace_file_fail(ENOMEM);
        if (buffer)
            rts_free(buffer, sizeof *buffer);
        return;
    }
    slot->next = slot;
    buffer->slot_count = 1;
    buffer->ticks = thread->record->start;
    thread->trace = buffer;
    begin_chunk(thread, slot, 0);
}

/* The slots stay in the image, with whatever they hold. */
static void drop_buffer(struct thread *thread)
{
    struct trace_buffer *buffer = thread->trace;
    thread->trace = NULL;
    rts_free(buffer, sizeof *buffer);
}

/* A new slot until the ring has its size or memory runs out, then the oldest. */
static struct trace_slot *next_in_ring(struct trace_buffer *buffer)
{
    if ((long)(buffer->slot_count / ((1 << 20) / TRACE_CHUNK_BYTES)) < rts_settings.trace_ring) {
        RTS_LOCKED;
        struct trace_slot *slot = trace_file_take_slot();
        if (slot) {
            slot->next = buffer->slot->next;
            buffer->slot->next = slot;
            buffer->slot_count++;
        }
    }
    return buffer->slot->next;
}

static struct trace_slot *fresh_slot(void)
{
    RTS_LOCKED;
    struct trace_slot *slot = trace_file_take_slot();
    if (slot)
        slot->next = slot;
    else
        trace_file_fail(ENOMEM);
    return slot;
}

void trace_next_chunk(struct thread *thread)
{
    uint64_t start = rts_ticks();
    struct trace_buffer *buffer = thread->trace;
    if (!buffer) /* a signal handler has ended the trace: see thread_jumping */
        return;
    struct trace_chunk *full = &buffer->slot->chunk;
    uint32_t sequence = full->sequence + 1;
    if (rts_settings.trace_ring > 0) {
        full->checksum = trace_chunk_checksum(full);
        begin_chunk(thread, next_in_ring(buffer), sequence);
        return;
    }
    struct trace_slot *slot = trace_file_hand_over(buffer->slot) ? fresh_slot() : NULL;
    if (!slot) {
        drop_buffer(thread);
        return;
    }
    begin_chunk(thread, slot, sequence);
    trace_note_flush(buffer, start, rts_ticks());
}

void trace_thread_end(struct thread *thread)
{
    struct trace_slot *newest = thread->trace->slot, *slot = newest->next;
    newest->next = NULL;
    while (slot) {
        struct trace_slot *later = slot->next;
        slot = !slot->chunk.size || trace_file_hand_over(slot) ? later : NULL;
    }
    drop_buffer(thread);
}

void trace_forked(void)
{
    trace_file_forget();
}
