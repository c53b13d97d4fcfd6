/* Explicit tasks under libgomp. A task may run later and on any thread, and libgomp keeps only a
 * function and a block of data for it, so the real function travels in a head before that data. */
#include "adapters/openmp/gomp.h"
#include "adapters/openmp/team.h"

#include <alloca.h>
#include <string.h>

enum { TASK_HAS_DETACH = 1 << 13, LOOP_HAS_NO_GROUP = 1 << 11, LARGEST_BLOCK = 4096 };

struct head {
    /* What libgomp takes for the start of a loop's data: it stores the bounds in the first two words,
     * and reads the reductions from the third. */
    long words[3];
    gomp_body *body;
    size_t offset; /* of the real data */
    bool is_loop;
    /* Only in the original, where the program has its own way to copy the data: */
    gomp_copier *copy;
    void *data;
};

static void run_task(void *block)
{
    const struct head *head = block;
    char *data = (char *)block + head->offset;
    if (head->is_loop)
        memcpy(data, head->words, 2 * sizeof head->words[0]);
    struct task task;
    team_task_begin(&task, false);
    head->body(data);
    team_task_end(&task);
}

static void copy_task(void *to, void *from)
{
    const struct head *head = from;
    memcpy(to, head, sizeof *head);
    head->copy((char *)to + head->offset, head->data);
}

/* The arguments that describe a task, as libgomp is to get them. */
struct task_arguments {
    gomp_body *body;
    void *data;
    gomp_copier *copy;
    long size, alignment;
};

static size_t round_up(size_t size, size_t alignment)
{
    return (size + alignment - 1) & -alignment;
}

/* The bytes that wrap needs. */
static size_t room_for(const struct task_arguments *task)
{
    return sizeof(struct head) + 2 * (size_t)task->alignment + (task->copy ? 0 : (size_t)task->size);
}

/* Flat data stays flat: given a function to copy with, libgomp may put all tasks of a loop on the stack. */
static void wrap(struct task_arguments *task, void *room, bool is_loop)
{
    size_t alignment =
        (size_t)task->alignment > _Alignof(struct head) ? (size_t)task->alignment : _Alignof(struct head);
    struct head *head = (struct head *)round_up((uintptr_t)room, alignment);
    *head = (struct head){.body = task->body,
                          .offset = round_up(sizeof *head, alignment),
                          .is_loop = is_loop,
                          .copy = task->copy,
                          .data = task->data};
    if (is_loop && (size_t)task->size >= sizeof head->words)
        memcpy(head->words, task->data, sizeof head->words);
    if (!task->copy && task->size)
        memcpy((char *)head + head->offset, task->data, (size_t)task->size);
    *task = (struct task_arguments){run_task, head, task->copy ? copy_task : NULL,
                                    task->size + (long)head->offset, (long)alignment};
}

/* Large data is left where it is, and its task untimed, to spare the program's stack. */
static bool is_timed(const struct task_arguments *task)
{
    return gomp_of_thread && room_for(task) <= LARGEST_BLOCK;
}

void GOMP_task(gomp_body *body, void *data, gomp_copier *copy, long size, long alignment, bool may_defer,
               unsigned flags, void **depend, int priority, void *detach)
{
    const struct gomp *gomp = gomp_of_thread ? gomp_of_thread : gomp_for_code(body);
    struct task_arguments task = {body, data, copy, size, alignment};
    /* libgomp stores a detachable task's event in the data, before it copies that. */
    if (is_timed(&task) && !(flags & TASK_HAS_DETACH))
        wrap(&task, alloca(room_for(&task)), false);
    gomp->GOMP_task(task.body, task.data, task.copy, task.size, task.alignment, may_defer, flags, depend,
                    priority, detach);
}

/* Unless told otherwise, a loop waits for its tasks before it returns. */
#define TASK_LOOP(name)                                                                                  \
    void name(gomp_body *body, void *data, gomp_copier *copy, long size, long alignment, unsigned flags, \
              unsigned long tasks, int priority, long first, long last, long step)                       \
    {                                                                                                    \
        const struct gomp *gomp = gomp_of_thread ? gomp_of_thread : gomp_for_code(body);                 \
        struct task_arguments task = {body, data, copy, size, alignment};                                \
        bool waits = is_timed(&task) && !(flags & LOOP_HAS_NO_GROUP);                                    \
        if (is_timed(&task))                                                                             \
            wrap(&task, alloca(room_for(&task)), true);                                                  \
        if (waits)                                                                                       \
            team_wait_begin(TEAM_TASKWAIT);                                                              \
        gomp->name(task.body, task.data, task.copy, task.size, task.alignment, flags, tasks, priority,   \
                   first, last, step);                                                                   \
        if (waits)                                                                                       \
            team_wait_end(TEAM_TASKWAIT);                                                                \
    }
GOMP_TASK_LOOPS(TASK_LOOP)
