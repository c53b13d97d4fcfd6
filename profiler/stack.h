/* A thread's open calls, in the image. Frames never move. The first chunk is as deep as the tree
 * can be, so a call that finds its node finds room too; only folded calls go further. */
#ifndef TARRY_PROFILER_STACK_H
#define TARRY_PROFILER_STACK_H

#include "profiler/thread.h"

/* What few calls need beside their frame. */
struct frame_extra {
    struct image_node *parameter; /* the row that also counts this call */
    uint64_t child_calls;         /* since the parameter was given */
    struct {
        int64_t start, children;
    } counters[];
};

struct stack_chunk {
    struct image_block *block;
    struct image_frame *frames, *end;
    char *extras;
    struct stack_chunk *below, *above;
};

/* From the root up. */
#define FOR_EACH_FRAME(frame, stack)                                                        \
    for (const struct stack_chunk *chunk_ = (stack)->first; chunk_; chunk_ = chunk_->above) \
        for (struct image_frame *frame = chunk_->frames; frame < chunk_->end && frame->timer; frame++)

/* Under the lock. Opening pushes the root; it is false if memory ran out. */
bool stack_open(struct stack *stack, uint32_t thread_index, struct image_node *root, uint64_t start);
void stack_close(struct stack *stack);
void stacks_forked(void);

static inline struct stack *stack_in_use(struct thread *thread)
{
    return thread->on_side_stack ? &thread->side_stack : &thread->own_stack;
}

/* Finds the innermost open call anew, and moves there. */
struct image_frame *stack_find_top(struct stack *stack);
/* Moves to the place above `top`, which is NULL if memory ran out. */
struct image_frame *stack_step_up(struct stack *stack, struct image_frame *top);
/* The frame below one that lies in `*chunk`, which follows it; NULL below the root. */
struct image_frame *stack_below(struct stack_chunk **chunk, struct image_frame *frame);
/* NULL if memory ran out. */
struct frame_extra *stack_extra(struct stack_chunk *chunk, const struct image_frame *frame);

#endif
