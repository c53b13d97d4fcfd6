#include "profiler/trace/file.h"

#include "format/data_folder.h"
#include "format/trace_file.h"
#include "profiler/trace/trace.h"
#include "profiler/trace/window.h"
#include "rts/arena.h"
#include "rts/identity.h"
#include "rts/signals/stacks.h"
#include "rts/spool/spool.h"
#include "rts/syscall.h"

#include <fcntl.h>
#include <stdio.h>

/* The keeper looks by itself now and then, and a ring of the bell costs more than a chunk's events. */
enum { CHUNKS_A_RING = 8 };

static struct way {
    struct trace_status *status; /* in the image */
    bool has_ended, is_direct;
    struct trace_slot *spare_slots;
    uint32_t most_queued;
    uint32_t reclaimed; /* how many of the queued slots have become spare again */
    struct trace_slot *queued[SPOOL_TRACE_QUEUE];
    /* Without a keeper. */
    struct trace_file file;
    pthread_mutex_t mutex;
    char path[PATH_MAX];
} way;

void trace_file_fail(int error)
{
    if (__atomic_exchange_n(&way.has_ended, true, __ATOMIC_RELAXED))
        return;
    if (way.status)
        way.status->error = error;
    rts_warn("the trace in %s ends here, and the profile goes on: %s", rts_trace_folder(),
             error == EOWNERDEAD ? "Tarry's keeper was killed"
             : error == ENOSPC   ? "No space left on device, but for what the program may need"
                                 : rts_error_text(error));
}

void trace_check_keeper(void)
{
    if (!way.status || way.is_direct)
        return;
    int error = __atomic_load_n(&spool_mailbox->trace_error, __ATOMIC_RELAXED);
    __atomic_store_n(&way.status->written, __atomic_load_n(&spool_mailbox->trace_written, __ATOMIC_RELAXED),
                     __ATOMIC_RELAXED);
    if (error)
        trace_file_fail(error);
}

static bool has_ended(void)
{
    trace_check_keeper();
    return __atomic_load_n(&way.has_ended, __ATOMIC_RELAXED);
}

bool trace_file_open(void)
{
    if (way.status || way.has_ended)
        return !way.has_ended;
    way.is_direct = !keeper_is_there();
    size_t slots = 1 + spool_share() / sizeof(struct trace_slot);
    way.most_queued = slots < SPOOL_TRACE_QUEUE ? (uint32_t)slots : SPOOL_TRACE_QUEUE;
    snprintf(way.path, sizeof way.path, "%.*s/" IMAGE_FOLDER "/%s" TRACE_SUFFIX, PATH_MAX - NAME_MAX,
             rts_trace_folder(), way.is_direct ? rts_own_stem() : spool_stem());
    struct trace_status status = {
        .record.kind = IMAGE_TRACE_STATUS,
        .version = TRACE_VERSION,
        .path = profiler_string_of(way.path),
        .ring_mib = rts_settings.trace_ring > 0 ? (uint32_t)rts_settings.trace_ring : 0,
        .process = way.is_direct ? 0 : spool_claim_trace_number(),
    };
    struct trace_window window = window_record();
    if ((window_is_set() && !profiler_append(&window, sizeof window, sizeof window)) ||
        !(way.status = profiler_append(&status, sizeof status, sizeof status)))
        trace_file_fail(ENOMEM);
    return way.status;
}

uint32_t trace_file_process(void)
{
    return way.status->process;
}

static void make_spare(struct trace_slot *slot)
{
    __atomic_store_n(&slot->chunk.size, 0, __ATOMIC_RELEASE);
    slot->next = way.spare_slots;
    way.spare_slots = slot;
}

static void reclaim_slots(void)
{
    uint32_t taken = way.is_direct ? 0 : __atomic_load_n(&spool_mailbox->chunks_taken, __ATOMIC_ACQUIRE);
    while ((int32_t)(taken - way.reclaimed) > 0 && way.reclaimed != spool_mailbox->chunks_queued)
        make_spare(way.queued[way.reclaimed++ % SPOOL_TRACE_QUEUE]);
}

struct trace_slot *trace_file_take_slot(void)
{
    reclaim_slots();
    struct trace_slot *slot = way.spare_slots;
    if (slot) {
        way.spare_slots = slot->next;
        return slot;
    }
    struct image_record head = {.kind = IMAGE_TRACE_SLOT};
    return profiler_append(&head, sizeof head, sizeof *slot);
}

/* If the queue is full, `awaited` is the count of taken chunks at which there will be room. */
static bool enqueue(struct trace_slot *slot, uint32_t *awaited)
{
    RTS_LOCKED;
    reclaim_slots();
    uint32_t count = spool_mailbox->chunks_queued;
    *awaited = way.reclaimed + 1;
    if (count - way.reclaimed >= way.most_queued)
        return false;
    way.queued[count % SPOOL_TRACE_QUEUE] = slot;
    spool_mailbox->queue[count % SPOOL_TRACE_QUEUE] = arena_offset_of(slot);
    __atomic_store_n(&spool_mailbox->chunks_queued, ++count, __ATOMIC_RELEASE);
    if (count % CHUNKS_A_RING == 0)
        keeper_ring();
    return true;
}

static int give_to_keeper(struct trace_slot *slot)
{
    if (!arena_is_shared())
        return ENOMEM;
    for (uint32_t awaited; keeper_is_there();) {
        if (enqueue(slot, &awaited))
            return 0;
        if (!keeper_ring())
            return EPERM;
        if (!keeper_await(&spool_mailbox->chunks_taken, awaited))
            break;
    }
    return EOWNERDEAD;
}

struct direct_write {
    struct trace_slot *slot;
    int error;
};

static void write_directly(void *argument)
{
    struct direct_write *job = argument;
    struct trace_chunk *chunk = &job->slot->chunk;
    chunk->checksum = trace_chunk_checksum(chunk);
    RTS_OWN_WORK;
    pthread_mutex_lock(&way.mutex);
    int error = way.file.written ? 0 : data_path(way.path, rts_trace_folder(), rts_own_stem(), TRACE_SUFFIX);
    int file = error
                   ? -1
                   : open(way.path,
                          O_RDWR | O_NOFOLLOW | O_CLOEXEC | (way.file.written ? 0 : O_CREAT | O_EXCL), 0666);
    error = error ? error : file < 0 ? errno : way.file.written ? 0 : trace_file_begin(&way.file, file);
    error = error ? error : trace_file_append(&way.file, file, chunk, sizeof *chunk + chunk->size);
    job->error = file >= 0 && close(file) != 0 && !error ? errno : error;
    way.status->written = way.file.written;
    pthread_mutex_unlock(&way.mutex);
    RTS_LOCKED;
    if (!job->error)
        make_spare(job->slot);
}

bool trace_file_hand_over(struct trace_slot *slot)
{
    if (has_ended())
        return false;
    struct direct_write job = {slot, EPERM};
    if (!way.is_direct)
        job.error = give_to_keeper(slot);
    else if (!rts_is_confined())
        rts_with_ample_stack(write_directly, &job);
    if (job.error && !keeper_has_closed())
        trace_file_fail(job.error);
    return !job.error;
}

void trace_file_note_own_message(void)
{
    if (!__atomic_load_n(&way.status->has_own_messages, __ATOMIC_RELAXED))
        __atomic_store_n(&way.status->has_own_messages, 1, __ATOMIC_RELAXED);
}

void trace_file_forget(void)
{
    if (way.status || way.has_ended)
        memset(&way, 0, sizeof way);
}
