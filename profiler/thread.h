/* One thread's share of the profile. Only that thread changes it, except under the runtime's lock. */
#ifndef TARRY_PROFILER_THREAD_H
#define TARRY_PROFILER_THREAD_H

#include "profiler/profiler.h"

/* An open-addressed table of pointers into the image. A signal handler may grow it during a
 * look-up, so readers load `shift` before `slots`, and old slots stay readable. */
struct lookup {
    void **slots;
    uint32_t shift; /* 64 - log2(number of slots) */
    uint32_t count;
};

/* The block of the image from which a thread takes its next node, tally or stat. */
struct item_supply {
    char *next, *end;
    uint32_t block_items;
};

struct thread {
    struct image_thread *record; /* in the image; the MPI wrappers fill in record->wait */
    struct trace_buffer *trace;  /* NULL unless the thread is traced */
    uint32_t index;
};

/* What the hot paths need, one load away. */
struct thread_self {
    struct image_frame *top; /* the innermost open call, or a stand-in that sends calls the slow way */
    struct lookup nodes, tallies;
    struct thread *thread; /* NULL until the thread first uses Tarry */
};
extern RTS_THREAD_LOCAL struct thread_self profiler_self TARRY_PRIVATE(profiler_self);

#endif
