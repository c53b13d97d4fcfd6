/* One thread's share of the profile. Only that thread changes it, except under the runtime's lock. */
#ifndef TARRY_PROFILER_THREAD_H
#define TARRY_PROFILER_THREAD_H

#include "profiler/lookup.h"
#include "profiler/profiler.h"
#include "profiler/roster.h"

#include <pthread.h>

/* The block of the image from which a thread takes its next node, tally or stat. */
struct item_supply {
    char *next, *end;
    uint32_t taken;
};

struct stack {
    struct stack_chunk *first, *current;
};

struct thread {
    struct image_thread *record; /* in the image; the MPI wrappers fill in record->wait */
    struct trace_buffer *trace;  /* NULL unless the thread is traced */
    uint32_t index;
    uint32_t generation; /* of the image: a forked child has a new one */

    struct lookup nodes;
    struct roster node_runs; /* every NODES_IN_RUN-th node */
    struct item_supply node_supply, tally_supply, stat_supply;

    struct stack own_stack;
    /* For the timers of a signal handler that has interrupted an enter or exit. */
    struct stack side_stack;
    bool on_side_stack;

    struct lookup tallies; /* while it waits to be reused */
    struct thread *next_spare;

    struct counters *counters;
    struct review *reviews; /* economy mode's, by node */
    uint32_t review_capacity;
    struct shortcut *shortcuts;
    struct cut_call *cut_calls;
    struct borrowed_path *borrowed_paths;
    uint64_t adoptions; /* a bit for each open one, innermost lowest: whether it pushed a frame */
    pthread_mutex_t track_mutex;
};

/* What the hot paths need, one load away. */
struct thread_self {
    struct image_frame *top; /* the innermost open call, or one of the stand-ins below */
    struct lookup nodes, tallies;
    const struct shortcut *shortcuts; /* economy mode's */
    struct thread *thread;            /* NULL until the thread first uses Tarry */
};
extern RTS_THREAD_LOCAL struct thread_self profiler_self TARRY_PRIVATE(profiler_self);

/* Stand-ins match no timer and have no children, so every call goes the slow way. One is on top
 * before the thread is registered, the other during each enter and exit. */
extern struct image_frame profiler_stand_ins[2] TARRY_PRIVATE(profiler_stand_ins);
#define NO_FRAME (&profiler_stand_ins[0])
#define BUSY_FRAME (&profiler_stand_ins[1])

/* Threads and tracks so far. */
uint32_t threads_count(void);
struct thread *thread_at(uint32_t index);

/* Under the lock: */

/* Gives a new image its main thread, which begins at the process's start. */
bool threads_start(void);
/* Gives a thread or track its record and root. False if memory ran out. */
bool thread_begin(struct thread *thread, uint32_t flags, uint64_t start);
/* Whether the thread belongs to this process's image, and not to its parent's. */
bool thread_is_current(const struct thread *thread);
/* The next item of the supply, zeroed; NULL if memory ran out. */
void *thread_take_item(struct thread *thread, struct item_supply *supply, uint32_t kind, uint32_t item_size);
/* Appends a block whose items lie on cache lines. */
struct image_block *thread_append_block(uint32_t kind, uint32_t thread_index, uint32_t item_size,
                                        uint32_t items);
void threads_forked(void);

/* Not under the lock: */

/* When the library is loaded. */
void threads_watch_exits(void);
/* On a new thread, before its own code. It is registered only if it comes to use Tarry. */
void thread_spawned(tarry_parent parent);
/* The parent that the calling thread would pass to one that it spawns. Registers nothing. */
tarry_parent thread_parent_to_pass(void);
/* Before a longjmp: tidies up if a signal handler is leaving an enter, an exit or a call of I/O half done. */
void thread_jumping(void);
/* Stops the calling thread's timers and its root. At the process's exit it frees nothing. */
void thread_end(bool is_exit);
/* Stores where each running thread may run now. */
void threads_note_cpus(void);

#endif
