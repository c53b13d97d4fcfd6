/* Each thread's chunks: where they lie, and when they go to the file. */
#include "profiler/trace/trace.h"

#include "profiler/trace/events.h"
#include "profiler/trace/file.h"
#include "profiler/trace/window.h"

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

/* A sequence that begins at 1 tells readers that the thread has a past. */
static void begin_first_chunk(struct thread *thread, uint64_t ticks)
{
    struct trace_buffer *buffer = thread->trace;
    struct trace_slot *slot = fresh_slot();
    if (!slot) {
        drop_buffer(thread);
        return;
    }
    buffer->slot_count = 1;
    buffer->closed_until = 0;
    buffer->ticks = ticks;
    begin_chunk(thread, slot, buffer->depth > 0);
}

void trace_thread_begin(struct thread *thread)
{
    RTS_LOCKED;
    if (!trace_file_open())
        return;
    if (!(thread->trace = rts_allocate(sizeof *thread->trace))) {
        trace_file_fail(ENOMEM);
    } else if (!window_is_set() || thread->record->flags & THREAD_TRACK) {
        thread->trace->open_until = TRACE_NEVER;
        begin_first_chunk(thread, thread->record->start);
    }
}

void trace_pass_edges(struct thread *thread, uint64_t ticks)
{
    struct window_edges edges = window_edges();
    uint64_t start = thread->record->start;
    if (!thread->trace->slot && ticks >= edges.from && start < edges.until)
        begin_first_chunk(thread, start > edges.from ? start : edges.from);
    if (thread->trace && ticks >= edges.until)
        trace_thread_end(thread);
    if (thread->trace && thread->trace->slot)
        thread->trace->open_until = window_due(edges.until, edges.now);
    else if (thread->trace)
        thread->trace->closed_until = window_due(edges.from, edges.now);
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
    struct trace_slot *newest = thread->trace->slot, *slot = newest ? newest->next : NULL;
    if (newest)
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
