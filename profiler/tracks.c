/* Threads of the profile that no real thread runs. */
#include "profiler/strings.h"
#include "profiler/timing.h"
#include "profiler/trace/trace.h"
#include "profiler/tree.h"

struct track {
    struct thread thread;
    image_string_id name;
};

struct thread *profiler_track_create(const char *name)
{
    struct track *track = rts_allocate(sizeof *track);
    if (!track)
        return profiler_out_of_memory();
    track->name = name_id(name_of(name, "(null)"));
    return &track->thread;
}

/* A track enters the image with its first call, in a forked child anew. */
static bool begin(struct track *track, uint64_t start)
{
    if (!profiler_start())
        return false;
    RTS_LOCKED;
    if (thread_is_current(&track->thread))
        return true;
    if (track->thread.record && !track->thread.generation)
        return false; /* memory ran out last time */
    if (!thread_begin(&track->thread, THREAD_TRACK, start))
        return false;
    track->thread.record->name = track->name;
    track->thread.record->end = start;
    return true;
}

void profiler_track_record(struct thread *track, tarry_parent parent, tarry_timer *timer, uint64_t start,
                           uint64_t end)
{
    uint32_t id = profiler_timer_id(timer);
    if (!track || !id || (!thread_is_current(track) && !begin((struct track *)track, start)))
        return;
    end = end > start ? end : start;
    pthread_mutex_lock(&track->track_mutex);
    const struct image_node *under = tree_node(track, NODE_ROOT);
    if ((uint32_t)parent > NODE_ROOT)
        under = tree_borrow(track, under, parent);
    struct image_node *node = under ? tree_child(track, under, id) : NULL;
    if (node || (node = tree_detached(track, id))) {
        node->calls++;
        node->exclusive += (int64_t)(end - start);
        node->inclusive += end - start;
        timing_note_spread(node, end - start, (int64_t)(end - start));
    }
    track->record->start = start < track->record->start ? start : track->record->start;
    track->record->end = end > track->record->end ? end : track->record->end;
    if (track->trace)
        trace_interval(track, id, start, end);
    pthread_mutex_unlock(&track->track_mutex);
}
