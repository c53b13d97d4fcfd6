/* OpenMP through its tools interface, as LLVM's and Intel's runtimes have it. The numbers and
 * signatures are those of the OpenMP 5.1 specification, so that no header is needed to build. */
#include "adapters/libc/next.h"
#include "adapters/openmp/team.h"

#include <stdlib.h>

enum callback {
    ON_PARALLEL_BEGIN = 3,
    ON_PARALLEL_END = 4,
    ON_TASK_SCHEDULE = 6,
    ON_IMPLICIT_TASK = 7,
    ON_SYNC_REGION_WAIT = 16,
    ON_MUTEX_ACQUIRE = 26,
    ON_MUTEX_ACQUIRED = 27,
};
enum { SCOPE_BEGIN = 1 };
enum { PARALLEL_LEAGUE = 0x40000000, TASK_INITIAL = 1 };
enum { SYNC_IMPLICIT = 2, SYNC_TASKWAIT = 5, SYNC_TASKGROUP = 6, SYNC_REDUCTION = 7, SYNC_PARALLEL_END = 9 };
enum { MUTEX_CRITICAL = 5, MUTEX_ORDERED = 7 };
enum { STATUS_YIELD = 2, STATUS_SWITCH = 7 };

typedef union {
    uint64_t value;
    void *pointer;
} ompt_data;

typedef void any_function(void);
typedef any_function *function_finder(const char *name);

struct ompt_tool {
    int (*initialize)(function_finder *find, int device, ompt_data *data);
    void (*finalize)(ompt_data *data);
    ompt_data data;
};

static void parallel_begin(ompt_data *task, const void *frame, ompt_data *parallel, unsigned threads,
                           int flags, const void *return_address)
{
    (void)task, (void)frame, (void)threads;
    RTS_KEEP_ERRNO;
    parallel->pointer = flags & PARALLEL_LEAGUE || !team_is_measured() ? NULL : malloc(sizeof(struct region));
    if (parallel->pointer)
        team_region_begin(parallel->pointer, return_address ? (uintptr_t)return_address - 1 : 0);
}

static void parallel_end(ompt_data *parallel, ompt_data *task, int flags, const void *return_address)
{
    (void)task, (void)flags, (void)return_address;
    if (parallel->pointer)
        team_region_end(parallel->pointer);
    free(parallel->pointer);
}

static void implicit_task(int scope, ompt_data *parallel, ompt_data *task, unsigned threads, unsigned index,
                          int flags)
{
    (void)task, (void)threads;
    if (index == 0 || flags & TASK_INITIAL)
        return;
    if (scope != SCOPE_BEGIN)
        team_share_end();
    else if (parallel && parallel->pointer)
        team_share_begin(parallel->pointer);
}

static void sync_region_wait(int kind, int scope, ompt_data *parallel, ompt_data *task,
                             const void *return_address)
{
    (void)parallel, (void)task;
    enum team_wait wait = kind == SYNC_TASKWAIT || kind == SYNC_TASKGROUP ? TEAM_TASKWAIT : TEAM_BARRIER;
    /* Before OpenMP 5.1, only its lack of an address tells a worker's closing barrier from others. */
    bool is_closing = kind == SYNC_PARALLEL_END || (kind == SYNC_IMPLICIT && !return_address);
    if (kind == SYNC_REDUCTION)
        return;
    if (scope != SCOPE_BEGIN)
        team_wait_end(wait);
    else if (is_closing && team_self.state == MEMBER_WORKING)
        team_share_end();
    else
        team_wait_begin(wait);
}

static void mutex_acquire(int kind, unsigned hint, unsigned implementation, uint64_t id,
                          const void *return_address)
{
    (void)hint, (void)implementation, (void)id, (void)return_address;
    if (kind == MUTEX_CRITICAL || kind == MUTEX_ORDERED)
        team_wait_begin(kind == MUTEX_CRITICAL ? TEAM_CRITICAL : TEAM_ORDERED);
}

static void mutex_acquired(int kind, uint64_t id, const void *return_address)
{
    (void)id, (void)return_address;
    if (kind == MUTEX_CRITICAL || kind == MUTEX_ORDERED)
        team_wait_end(kind == MUTEX_CRITICAL ? TEAM_CRITICAL : TEAM_ORDERED);
}

/* The explicit tasks that are running on this thread, innermost first. */
static RTS_THREAD_LOCAL struct running_task {
    struct running_task *outer;
    const ompt_data *self, *interrupted;
    struct task task;
} * innermost;

/* A task leaves the thread when it ends or, if it is untied, when the one it interrupted goes on. */
static void task_schedule(ompt_data *prior, int status, ompt_data *next)
{
    RTS_KEEP_ERRNO;
    struct running_task *task = innermost;
    bool is_switch = status == STATUS_SWITCH || status == STATUS_YIELD;
    if (task && task->self == prior && next && (!is_switch || next == task->interrupted)) {
        team_task_end(&task->task);
        innermost = task->outer;
        free(task);
    } else if (is_switch && next && team_self.state != MEMBER_SERIAL && (task = malloc(sizeof *task))) {
        *task = (struct running_task){.outer = innermost, .self = next, .interrupted = prior};
        innermost = task;
        team_task_begin(&task->task, next->value); /* which is the tool's to use, and starts at 0 */
        next->value = true;
    }
}

static int initialize(function_finder *find, int device, ompt_data *data)
{
    (void)device, (void)data;
    int (*set)(enum callback, any_function *) =
        (int (*)(enum callback, any_function *))find("ompt_set_callback");
    if (!set)
        return 0;
    set(ON_PARALLEL_BEGIN, (any_function *)parallel_begin);
    set(ON_PARALLEL_END, (any_function *)parallel_end);
    set(ON_IMPLICIT_TASK, (any_function *)implicit_task);
    set(ON_SYNC_REGION_WAIT, (any_function *)sync_region_wait);
    set(ON_MUTEX_ACQUIRE, (any_function *)mutex_acquire);
    set(ON_MUTEX_ACQUIRED, (any_function *)mutex_acquired);
    set(ON_TASK_SCHEDULE, (any_function *)task_schedule);
    return 1;
}

static void finalize(ompt_data *data)
{
    (void)data;
}

INTERPOSED struct ompt_tool *ompt_start_tool(unsigned version, const char *runtime);

/* A runtime takes one tool, and the user's own comes first. */
struct ompt_tool *ompt_start_tool(unsigned version, const char *runtime)
{
    static struct ompt_tool tool = {initialize, finalize, {0}};
    RTS_KEEP_ERRNO;
    RTS_KEEP_DLERROR;
    __typeof__(&ompt_start_tool) next = dlsym(RTLD_NEXT, "ompt_start_tool");
    struct ompt_tool *other = next ? next(version, runtime) : NULL;
    const char *listed = getenv("OMP_TOOL_LIBRARIES");
    if (other || (listed && *listed))
        return other;
    rts_settings_load();
    return rts_settings.openmp ? &tool : NULL;
}
