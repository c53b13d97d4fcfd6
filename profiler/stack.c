#include "profiler/stack.h"

#include "profiler/strings.h"
#include "profiler/timing.h"
#include "profiler/tree.h"
#include "rts/counters.h"

enum { LARGEST_CHUNK = 1 << 16 };

/* The stacks of threads that have ended, linked through `below`. */
static struct stack_chunk *spare_stacks;

static struct stack_chunk *add_chunk(struct stack_chunk *below, uint32_t thread_index)
{
    RTS_LOCKED;
    uint32_t held = below ? (uint32_t)(below->end - below->frames) : 0;
    uint32_t capacity = !below ? tree_depth_limit() + 1 : held < LARGEST_CHUNK ? 2 * held : held;
    struct stack_chunk *chunk = rts_allocate(sizeof *chunk);
    if (!chunk ||
        !(chunk->block = thread_append_block(IMAGE_STACK, thread_index, sizeof *chunk->frames, capacity))) {
        rts_free(chunk, sizeof *chunk);
        return profiler_out_of_memory();
    }
    chunk->block->first_depth = below ? below->block->first_depth + held : 0;
    chunk->frames = (struct image_frame *)((char *)chunk->block + chunk->block->first_item);
    chunk->end = chunk->frames + capacity;
    chunk->below = below;
    return chunk;
}

static void hand_over(const struct stack *stack, uint32_t thread_index)
{
    for (const struct stack_chunk *chunk = stack->first; chunk; chunk = chunk->above)
        __atomic_store_n(&chunk->block->thread, thread_index, __ATOMIC_RELEASE);
}

bool stack_open(struct stack *stack, uint32_t thread_index, struct image_node *root, uint64_t start)
{
    struct stack_chunk *first = spare_stacks ? spare_stacks : add_chunk(NULL, IMAGE_NO_THREAD);
    if (!first)
        return false;
    spare_stacks = first->below;
    first->below = NULL;
    *stack = (struct stack){first, first};
    timing_fill(first->frames, root, IMAGE_ROOT_TIMER | FRAME_SLOW, start);
    if (first->extras)
        memset(first->extras, 0, (size_t)((char *)stack_extra(first, first->frames + 1) - first->extras));
    hand_over(stack, thread_index);
    return true;
}

void stack_close(struct stack *stack)
{
    if (!stack->first)
        return;
    hand_over(stack, IMAGE_NO_THREAD);
    stack->first->below = spare_stacks;
    spare_stacks = stack->first;
    *stack = (struct stack){0};
}

void stacks_forked(void)
{
    spare_stacks = NULL;
}

struct image_frame *stack_find_top(struct stack *stack)
{
    struct stack_chunk *chunk = stack->first;
    while (chunk->above && chunk->above->frames->timer)
        chunk = chunk->above;
    struct image_frame *top = chunk->frames;
    while (top + 1 < chunk->end && top[1].timer)
        top++;
    stack->current = chunk;
    return top;
}

struct image_frame *stack_step_up(struct stack *stack, struct image_frame *top)
{
    struct stack_chunk *chunk = stack->current;
    if (likely(top + 1 < chunk->end))
        return top + 1;
    if (!chunk->above && !(chunk->above = add_chunk(chunk, chunk->block->thread)))
        return NULL;
    stack->current = chunk->above;
    return chunk->above->frames;
}

struct image_frame *stack_below(struct stack_chunk **chunk, struct image_frame *frame)
{
    if (likely(frame > (*chunk)->frames))
        return frame - 1;
    if (!(*chunk)->below)
        return NULL;
    *chunk = (*chunk)->below;
    return (*chunk)->end - 1;
}

struct frame_extra *stack_extra(struct stack_chunk *chunk, const struct image_frame *frame)
{
    const struct frame_extra *sample = NULL;
    size_t size = sizeof *sample + rts_counter_count * sizeof sample->counters[0];
    if (unlikely(!chunk->extras) &&
        !(chunk->extras = rts_allocate(size * (size_t)(chunk->end - chunk->frames))))
        return profiler_out_of_memory();
    return (struct frame_extra *)(chunk->extras + size * (size_t)(frame - chunk->frames));
}
