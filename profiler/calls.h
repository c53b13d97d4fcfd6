/* Every way of entering and leaving a timer but the plain one. The thread is held throughout. */
#ifndef TARRY_PROFILER_CALLS_H
#define TARRY_PROFILER_CALLS_H

#include "profiler/timing.h"

/* Enters the timer above `top` and returns its frame; NULL if memory ran out. */
struct image_frame *calls_push(struct thread *thread, struct image_frame *top, uint32_t timer);
/* The same for the next part of a call that has been counted already, perhaps on another thread. */
struct image_frame *calls_resume(struct thread *thread, struct image_frame *top, uint32_t timer);
/* Ends the innermost call, of whatever kind, and returns the new top; NULL after the root. */
struct image_frame *calls_pop(struct thread *thread, struct image_frame *top, uint64_t now);

/* Brings the counters of the calling thread's open calls up to date in the image. Holds it itself. */
void calls_settle_counters(void);

static inline bool frame_is_borrowed(const struct image_frame *frame)
{
    return frame->cached_node->key & KEY_BORROWED;
}

#endif
