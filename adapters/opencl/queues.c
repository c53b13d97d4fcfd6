#include "adapters/opencl/opencl.h"

#include "profiler/timing.h"
#include "rts/pair_map.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

struct queue {
    cl_device_id device;
    struct thread *track;
    struct queue_request request;
    pthread_mutex_t mutex;
    uint64_t anchor_ticks, anchor_ns; /* one moment on the host's clock and the device's */
};

static struct pair_map queues;
static unsigned in_flight;

/* OpenCL may tell the program that a command has ended before it tells Tarry. Commands that are
 * still running at exit are not waited for. */
static void await_callbacks(void)
{
    enum { PATIENCE_MS = 50 };
    unsigned left = __atomic_load_n(&in_flight, __ATOMIC_ACQUIRE);
    for (int waited = 0; left && waited < PATIENCE_MS; waited++) {
        nanosleep(&(struct timespec){0, 1000000}, NULL);
        left = __atomic_load_n(&in_flight, __ATOMIC_ACQUIRE);
    }
}

static void forked(void)
{
    in_flight = 0;
}

__attribute__((constructor)) static void observe(void)
{
    static struct observer observer = {.finishing = await_callbacks, .forked = forked};
    profiler_observe(&observer);
}

static struct queue *queue_of(cl_command_queue handle)
{
    return pair_map_get(&queues, (uintptr_t)handle, 0);
}

/* A queue made where a released one was takes over its track. */
void queues_add(cl_command_queue handle, cl_device_id device, struct queue_request request)
{
    static unsigned count;
    struct queue *queue = queue_of(handle);
    if (queue && queue->device == device) {
        queue->request = request;
        return;
    }
    if (!(queue = rts_allocate(sizeof *queue)))
        return;
    char device_name[256] = "", name[sizeof device_name + 32];
    opencl_next.clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof device_name - 1, device_name, NULL);
    snprintf(name, sizeof name, "OpenCL queue %u: %s", __atomic_fetch_add(&count, 1, __ATOMIC_RELAXED),
             device_name);
    *queue = (struct queue){device, profiler_track_create(name), request, PTHREAD_MUTEX_INITIALIZER, 0, 0};
    RTS_LOCKED;
    pair_map_put(&queues, (uintptr_t)handle, 0, queue);
}

struct queue_request queues_request(cl_command_queue handle)
{
    const struct queue *queue = queue_of(handle);
    return queue ? queue->request : (struct queue_request){0};
}

/* Devices have clocks of their own, but a command is queued a little after its call began. The
 * anchor is the tightest such pair of the last second, so that commands keep their distances and
 * the clocks cannot drift apart. */
static uint64_t ticks_when_queued(const struct submission *command, cl_ulong queued, double ticks_per_ns)
{
    struct queue *queue = command->queue;
    pthread_mutex_lock(&queue->mutex);
    int64_t distance = (int64_t)(queued - queue->anchor_ns);
    bool is_near = queue->anchor_ticks && distance > -SECOND_NS && distance < SECOND_NS;
    uint64_t ticks = is_near ? queue->anchor_ticks + (uint64_t)(int64_t)((double)distance * ticks_per_ns) : 0;
    if (ticks < command->ticks) {
        ticks = queue->anchor_ticks = command->ticks;
        queue->anchor_ns = queued;
    }
    pthread_mutex_unlock(&queue->mutex);
    return ticks;
}

static bool read_time(cl_event event, cl_profiling_info which, cl_ulong *time)
{
    return opencl_next.clGetEventProfilingInfo(event, which, sizeof *time, time, NULL) == CL_SUCCESS;
}

static void CL_CALLBACK completed(cl_event event, cl_int status, void *data)
{
    struct submission *command = data;
    cl_ulong queued, start, end;
    if (status == CL_COMPLETE && read_time(event, CL_PROFILING_COMMAND_QUEUED, &queued) &&
        read_time(event, CL_PROFILING_COMMAND_START, &start) &&
        read_time(event, CL_PROFILING_COMMAND_END, &end) && start <= end) {
        queued = queued && queued < start ? queued : start;
        double ticks_per_ns = rts_ticks_per_microsecond() / 1000;
        uint64_t first = ticks_when_queued(command, queued, ticks_per_ns) +
                         (uint64_t)((double)(start - queued) * ticks_per_ns);
        profiler_track_record(command->queue->track, command->parent, command->timer, first,
                              first + (uint64_t)((double)(end - start) * ticks_per_ns));
    }
    free(command);
    __atomic_fetch_sub(&in_flight, 1, __ATOMIC_RELEASE);
}

void submission_begin(struct submission *submission, cl_command_queue handle, const char *name,
                      const char *kind, cl_event *event)
{
    *submission = (struct submission){.event = event};
    tarry_timer *timer = profiler_timer_find(&(struct timer_spec){.name = name,
                                                                  .type = kind,
                                                                  .group_name = OPENCL_GROUP,
                                                                  .backend = "OpenCL",
                                                                  .groups = tarry_group(OPENCL_GROUP),
                                                                  .flags = TIMER_ASYNC});
    if (!profiler_may_start(timer) || !(submission->queue = queue_of(handle)))
        return;
    submission->timer = timer;
    submission->parent = tarry_parent_capture();
    submission->event = event ? event : &submission->own_event;
    submission->ticks = rts_ticks();
}

/* OpenCL keeps an event until its callbacks have run. */
void submission_end(struct submission *submission, cl_int status)
{
    if (!submission->queue || status != CL_SUCCESS)
        return;
    RTS_KEEP_ERRNO;
    struct submission *command = malloc(sizeof *command);
    if (command) {
        *command = *submission;
        __atomic_fetch_add(&in_flight, 1, __ATOMIC_RELAXED);
        if (opencl_next.clSetEventCallback(*submission->event, CL_COMPLETE, completed, command) != CL_SUCCESS)
            completed(NULL, CL_INVALID_EVENT, command);
    }
    if (submission->event == &submission->own_event)
        opencl_next.clReleaseEvent(submission->own_event);
}
