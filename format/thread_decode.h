/* The second half of profile_decode: one thread's blocks become its nodes, tallies and stats. */
#ifndef TARRY_FORMAT_THREAD_DECODE_H
#define TARRY_FORMAT_THREAD_DECODE_H

#include "format/profile.h"

/* A block whose sizes have been checked. */
struct block_link {
    const struct image_block *block;
    struct block_link *next;
};

struct block_list {
    struct block_link *first, *last;
    size_t capacity; /* items, used or not */
};

struct thread_source {
    const struct image_thread *record;
    struct block_list frames, nodes, tallies, stats;
};

/* The last moment, in ticks, at which the thread is known to have run. */
uint64_t thread_last_sign(const struct thread_source *source);

/* `now` is the moment up to which open calls count. `marks` has a zero for each timer, and is left
 * so. False if memory ran out. */
bool thread_decode(struct profile *profile, struct profile_thread *thread, const struct thread_source *source,
                   uint64_t now, uint32_t *marks);

#endif
