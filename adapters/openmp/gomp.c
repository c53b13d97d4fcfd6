/* Parallel regions and waits under libgomp, which has no interface for tools. */
#include "adapters/openmp/gomp.h"

#include "adapters/openmp/team.h"

struct launch {
    void *reductions; /* first: GOMP_parallel_reductions reads it from the data */
    gomp_body *body;
    void *data;
    const struct gomp *gomp, *gomp_before;
    const struct member *leader;
    struct region region;
};

static void run_share(void *data)
{
    const struct launch *launch = data;
    if (launch->leader == &team_self) {
        launch->body(launch->data);
        team_wait_begin(TEAM_BARRIER);
        return;
    }
    gomp_of_thread = launch->gomp;
    team_share_begin(&launch->region);
    launch->body(launch->data);
    team_share_end();
}

/* Out of line, so that a region that is passed on untimed remains a tail call: libomp names the
 * region by its return address. */
static __attribute__((noinline)) void begin(struct launch *launch, const struct gomp *gomp, gomp_body *body,
                                            void *data)
{
    launch->body = body;
    launch->data = data;
    launch->gomp = gomp;
    launch->gomp_before = gomp_of_thread;
    launch->leader = &team_self;
    gomp_of_thread = gomp;
    team_region_begin(&launch->region, (uintptr_t)body);
}

static void end(const struct launch *launch)
{
    team_region_end(&launch->region);
    gomp_of_thread = launch->gomp_before;
}

static bool is_timed(const struct gomp *gomp)
{
    return !gomp->has_ompt && team_is_measured();
}

#define RUN_REGION(name, ...)                        \
    const struct gomp *gomp = gomp_for_code(body);   \
    if (is_timed(gomp)) {                            \
        struct launch launch;                        \
        begin(&launch, gomp, body, data);            \
        gomp->name(run_share, &launch, __VA_ARGS__); \
        end(&launch);                                \
    } else {                                         \
        gomp->name(body, data, __VA_ARGS__);         \
    }

void GOMP_parallel(gomp_body *body, void *data, unsigned threads, unsigned flags)
{
    RUN_REGION(GOMP_parallel, threads, flags);
}

void GOMP_parallel_sections(gomp_body *body, void *data, unsigned threads, unsigned count, unsigned flags)
{
    RUN_REGION(GOMP_parallel_sections, threads, count, flags);
}

#define CHUNKED_LOOP(name)                                                                                 \
    void name(gomp_body *body, void *data, unsigned threads, long first, long last, long step, long chunk, \
              unsigned flags)                                                                              \
    {                                                                                                      \
        RUN_REGION(name, threads, first, last, step, chunk, flags);                                        \
    }
GOMP_CHUNKED_LOOPS(CHUNKED_LOOP)

#define RUNTIME_LOOP(name)                                                                     \
    void name(gomp_body *body, void *data, unsigned threads, long first, long last, long step, \
              unsigned flags)                                                                  \
    {                                                                                          \
        RUN_REGION(name, threads, first, last, step, flags);                                   \
    }
GOMP_RUNTIME_LOOPS(RUNTIME_LOOP)

unsigned GOMP_parallel_reductions(gomp_body *body, void *data, unsigned threads, unsigned flags)
{
    const struct gomp *gomp = gomp_for_code(body);
    if (!is_timed(gomp))
        return gomp->GOMP_parallel_reductions(body, data, threads, flags);
    struct launch launch = {.reductions = *(void **)data};
    begin(&launch, gomp, body, data);
    unsigned team_size = gomp->GOMP_parallel_reductions(run_share, &launch, threads, flags);
    end(&launch);
    return team_size;
}

static void end_wait(const enum team_wait *wait)
{
    team_wait_end(*wait);
}

/* Also serves the functions that return nothing. */
#define RUN_WAIT(kind, call)                                             \
    if (!gomp_of_thread)                                                 \
        return gomp_for_code(__builtin_return_address(0))->call;         \
    const enum team_wait wait __attribute__((cleanup(end_wait))) = kind; \
    team_wait_begin(wait);                                               \
    return gomp_of_thread->call

#define WAIT(type, name, kind)  \
    type name(void)             \
    {                           \
        RUN_WAIT(kind, name()); \
    }
#define BARRIER(name) WAIT(void, name, TEAM_BARRIER)
#define CANCELLABLE_BARRIER(name) WAIT(bool, name, TEAM_BARRIER)
#define TASK_WAIT(name) WAIT(void, name, TEAM_TASKWAIT)
GOMP_BARRIERS(BARRIER)
GOMP_CANCELLABLE_BARRIERS(CANCELLABLE_BARRIER)
GOMP_TASK_WAITS(TASK_WAIT)
WAIT(void *, GOMP_single_copy_start, TEAM_BARRIER)
WAIT(void, GOMP_critical_start, TEAM_CRITICAL)
WAIT(void, GOMP_ordered_start, TEAM_ORDERED)

void GOMP_critical_name_start(void **name)
{
    RUN_WAIT(TEAM_CRITICAL, GOMP_critical_name_start(name));
}
