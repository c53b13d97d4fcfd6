#include "adapters/io/io.h"

#include "profiler/tally.h"
#include "profiler/timing.h"
#include "rts/build_check.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define GROUP "TAU_IO"

static const char *const event_names[] = {[FILE_READ] = "Bytes Read", [FILE_WRITE] = "Bytes Written"};
static image_string_id all_files_events[COUNT_OF(event_names)];
static tarry_timer *timers[IO_OPERATIONS];
static bool is_counting, is_awaiting;

/* In a candidate, the timers wait for the first file that it reads or writes. */
static void await(void)
{
    io_watch_streams();
    __atomic_store_n(&is_awaiting, true, __ATOMIC_RELEASE);
}

static void start(void)
{
    static const char *const names[IO_OPERATIONS] = {
        [IO_READ] = "read()",  [IO_WRITE] = "write()",      [IO_COPY] = "sendfile()",
        [IO_OPEN] = "open()",  [IO_CLOSE] = "close()",      [IO_SEEK] = "lseek()",
        [IO_SYNC] = "fsync()", [IO_RESIZE] = "ftruncate()", [IO_SUSPEND] = "aio_suspend()",
    };
    for (size_t i = 0; i < IO_OPERATIONS; i++)
        profiler_timer_create(&timers[i], &(struct timer_spec){.name = names[i],
                                                               .group_name = GROUP,
                                                               .groups = tarry_group(GROUP),
                                                               .flags = TIMER_IO});
    for (size_t i = 0; i < COUNT_OF(event_names); i++)
        all_files_events[i] = profiler_string_of(event_names[i]);
    io_watch_streams();
    __atomic_store_n(&is_counting, true, __ATOMIC_RELEASE);
}

static void stop(void)
{
    __atomic_store_n(&is_counting, false, __ATOMIC_RELAXED);
    __atomic_store_n(&is_awaiting, false, __ATOMIC_RELAXED);
}

static void finish(int status, void *unused)
{
    (void)status, (void)unused;
    if (__atomic_load_n(&is_counting, __ATOMIC_ACQUIRE))
        io_flush_streams();
    stop();
}

__attribute__((constructor)) static void observe(void)
{
    static struct observer observer = {
        .awaited = await, .started = start, .forked = stop, .mpi_file_opening = io_name_mpi_file};
    if (!rts_build_is(BUILD_NAME, "io"))
        return;
    profiler_observe(&observer);
    /* Libraries write in their destructors, as Fortran's does. A handler from before the program's start runs
     * after those, and before libtarry's, which saves the profile. */
    on_exit(finish, NULL);
}

static struct io_call plan(enum io_operation operation)
{
    struct io_call call = {.operation = operation};
    if (rts_own_work || !__atomic_load_n(&is_counting, __ATOMIC_ACQUIRE) ||
        !profiler_may_start(timers[operation]))
        return call;
    const tarry_timer *caller = tarry_current_timer();
    bool is_in_mpi = caller && timer_of(caller)->flags & TIMER_MPI;
    call.is_counted = !is_in_mpi || io_has_mpi_files();
    call.timer = is_in_mpi ? NULL : timers[operation];
    return call;
}

/* Any MPI call may move the data of a non-blocking access. What else MPI does with files is its own affair.
 */
static struct io_file *file_counted_by(const struct io_call *call, int descriptor)
{
    struct io_file *file = call->is_counted ? io_file_of(descriptor) : NULL;
    return file && (call->timer || __atomic_load_n(&file->is_of_mpi_io, __ATOMIC_RELAXED)) ? file : NULL;
}

static struct io_call enter(struct io_call call)
{
    if (call.is_counted) {
        struct call entered =
            call.timer ? profiler_enter(call.timer) : (struct call){rts_ticks(), profiler_current_node()};
        call.node = entered.node;
        call.start = entered.start;
    }
    return call;
}

/* Returns the call's ticks. */
static uint64_t leave(const struct io_call *call)
{
    return (call->timer ? profiler_exit(call->timer) : rts_ticks()) - call->start;
}

/* TAU's text has no table of files, so there each has its events: "Bytes Read <file=PATH>". */
static __attribute__((noinline)) image_string_id name_event(struct io_file *file,
                                                            enum image_file_action action)
{
    RTS_LOCKED;
    static char name[PATH_MAX + 32]; /* not on a signal handler's small stack */
    char *end =
        stpcpy(stpcpy(stpcpy(stpcpy(name, event_names[action]), " <file="), profiler_text(file->path)), ">");
    image_string_id id = profiler_string(name, (size_t)(end - name));
    __atomic_store_n(&file->events[action], id, __ATOMIC_RELAXED);
    return id;
}

static void count(uint32_t node, struct io_file *file, enum image_file_action action, uint64_t ticks,
                  ssize_t bytes)
{
    if (!file)
        return;
    struct image_tally *tally = profiler_tally(IMAGE_KIND(TALLY_FILE, action), node, file->path);
    tally->ticks += ticks;
    tally->count++;
    if (action == FILE_OTHER || bytes <= 0)
        return;
    tally->amount += (uint64_t)bytes;
    image_string_id event = __atomic_load_n(&file->events[action], __ATOMIC_RELAXED);
    profiler_stat_add(profiler_stat(STAT_EVENT, NODE_NONE, event ? event : name_event(file, action)),
                      (double)bytes);
    profiler_stat_add(profiler_stat(STAT_EVENT, NODE_NONE, all_files_events[action]), (double)bytes);
}

struct io_call io_begin(enum io_operation operation, int descriptor)
{
    if (io_is_known_as_other(descriptor))
        return (struct io_call){.is_counted = false};
    if (unlikely(__atomic_load_n(&is_awaiting, __ATOMIC_RELAXED)) && !rts_own_work &&
        (operation == IO_READ || operation == IO_WRITE) && io_file_of(descriptor)) {
        __atomic_store_n(&is_awaiting, false, __ATOMIC_RELAXED);
        profiler_start_candidate();
    }
    struct io_call call = plan(operation);
    call.is_counted = (call.file = file_counted_by(&call, descriptor));
    return enter(call);
}

void io_end(const struct io_call *call, ssize_t result)
{
    if (call->is_counted)
        count(call->node, call->file,
              call->operation == IO_READ    ? FILE_READ
              : call->operation == IO_WRITE ? FILE_WRITE
                                            : FILE_OTHER,
              leave(call), result);
}

void io_end_close(const struct io_call *call, int descriptor)
{
    io_forget((unsigned)descriptor, (unsigned)descriptor);
    io_end(call, 0);
}

struct io_call io_begin_open(const char *path)
{
    struct io_call call = plan(IO_OPEN);
    call.is_named_to_mpi = path && io_has_mpi_files() && io_is_named_to_mpi(path);
    call.is_counted = call.is_counted && path && io_path_counts(path) && (call.timer || call.is_named_to_mpi);
    return enter(call);
}

void io_end_open(const struct io_call *call, int descriptor)
{
    uint64_t ticks = call->is_counted ? leave(call) : 0;
    io_forget((unsigned)descriptor, (unsigned)descriptor);
    struct io_file *file = call->is_counted || call->is_named_to_mpi ? io_file_of(descriptor) : NULL;
    if (file && call->is_named_to_mpi)
        __atomic_store_n(&file->is_of_mpi_io, true, __ATOMIC_RELAXED);
    if (call->is_counted)
        count(call->node, file, FILE_OTHER, ticks, 0);
}

struct io_call io_begin_copy(int from, int to)
{
    struct io_call call = plan(IO_COPY);
    call.is_counted = file_counted_by(&call, from) || file_counted_by(&call, to);
    return enter(call);
}

void io_end_copy(const struct io_call *call, int from, int to, ssize_t result)
{
    if (!call->is_counted)
        return;
    uint64_t ticks = leave(call);
    struct io_file *source = file_counted_by(call, from), *target = file_counted_by(call, to);
    ticks /= source && target ? 2 : 1;
    count(call->node, source, FILE_READ, ticks, result);
    count(call->node, target, FILE_WRITE, ticks, result);
}
