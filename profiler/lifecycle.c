#include "profiler/lifecycle.h"

#include "groups/selection.h"
#include "profiler/calls.h"
#include "profiler/code.h"
#include "profiler/dump.h"
#include "profiler/fork.h"
#include "profiler/metadata.h"
#include "profiler/names.h"
#include "profiler/trace.h"
#include "rts/arena.h"
#include "rts/background.h"
#include "rts/counters.h"
#include "rts/identity.h"
#include "rts/signals.h"
#include "rts/warnings.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum state { DORMANT, RUNNING, FAILED };

#define SECOND_NS INT64_C(1000000000)

static enum state state;
static pthread_mutex_t start_mutex = PTHREAD_MUTEX_INITIALIZER;
static RTS_THREAD_LOCAL bool is_starting;
static struct observer *observers;
static bool observers_know_of_start, has_ended;

const struct observer *lifecycle_observers(void)
{
    return __atomic_load_n(&observers, __ATOMIC_ACQUIRE);
}

bool profiler_is_running(void)
{
    return __atomic_load_n(&state, __ATOMIC_ACQUIRE) == RUNNING;
}

bool lifecycle_may_measure(void)
{
    return !is_starting && !rts_holds_lock() && !rts_is_background_thread();
}

bool lifecycle_catches_signals(void)
{
    return rts_settings.profile && (rts_handlers_are_hidden || !arena_is_mapped());
}

/* A child of vfork shares the parent's memory, and must leave its profile alone. */
static bool is_measured_process(void)
{
    return profiler_is_running() && (pid_t)rts_identity.pid == getpid();
}

static long snapshot_seconds(void)
{
    long interval = rts_settings.snapshot_interval < 1      ? 1
                    : rts_settings.snapshot_interval > 3600 ? 3600
                                                            : rts_settings.snapshot_interval;
    long crowd = 1 + rts_identity.world_size / 1000;
    return interval * (crowd < 60 ? crowd : 60);
}

static void update_header(void)
{
    uint64_t peak = rts_process_status().peak_memory_kib;
    struct timespec cpu;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &cpu);
    RTS_LOCKED;
    arena_header()->cpu_microseconds = (uint64_t)cpu.tv_sec * 1000000 + (uint64_t)cpu.tv_nsec / 1000;
    arena_header()->peak_memory_kib = peak ? peak : arena_header()->peak_memory_kib;
    arena_header()->beat_interval_ms = 1000 * (1 + (arena_is_mapped() ? 0 : (uint32_t)snapshot_seconds()));
    arena_beat();
}

static void publish(void)
{
    update_header();
    if (!arena_is_mapped())
        arena_save(false);
}

/* On the heartbeat thread. Ranks take their snapshots at different moments, to spare the server. */
static void beat(unsigned requests)
{
    static int64_t last_second, next_snapshot, next_placement;
    if (__atomic_load_n(&has_ended, __ATOMIC_RELAXED) && !(requests & REQUEST_DUMP))
        return;
    int64_t now = (int64_t)rts_monotonic_ns(), age = now - rts_clock_origin().monotonic_ns;
    if (requests & REQUEST_BEAT || (now - last_second > SECOND_NS * 9 / 10 && age > SECOND_NS / 2)) {
        last_second = now;
        FOR_EACH_OBSERVER(beat);
    }
    if (now >= next_placement) {
        next_placement = now + age;
        metadata_note_placement(TOPOLOGY_IF_KNOWN);
    }
    update_header();
    if (!arena_is_mapped() && now >= next_snapshot) {
        if (next_snapshot)
            arena_save(false);
        next_snapshot = now +
                        snapshot_seconds() * SECOND_NS / 1000 * (int64_t)(500 + rts_ticks() / 64 % 400) -
                        SECOND_NS / 2;
    }
    if (requests & REQUEST_DUMP) {
        if (!__atomic_load_n(&has_ended, __ATOMIC_RELAXED))
            dump_text("dump");
        tarry_dump(NULL);
    }
}

void profiler_beat_soon(void)
{
    rts_heartbeat_request(REQUEST_BEAT);
}

void lifecycle_ending(enum image_ending ending, int status)
{
    if (!is_measured_process())
        return;
    RTS_LOCKED;
    struct image_header *header = arena_header();
    /* MPI_Abort goes on to _exit or a signal, but is the cause. */
    if (header->ending == IMAGE_RUNNING) {
        header->status = status;
        header->ending = ending;
    }
    if (ending == IMAGE_REPLACED && roster_count(&all_timers) == IMAGE_ROOT_TIMER &&
        !(rts_identity.flags & IMAGE_CHILD) && !rts_identity.mpi_init_ns &&
        (int64_t)rts_monotonic_ns() - header->start.monotonic_ns < SECOND_NS) {
        /* It was only there to start the real program. */
        arena_withdraw();
        rts_identity_disown();
    } else {
        publish();
    }
    __atomic_store_n(&has_ended, true, __ATOMIC_RELAXED);
    rts_print_warnings();
}

void lifecycle_going_on(void)
{
    if (!is_measured_process())
        return;
    RTS_LOCKED;
    arena_header()->ending = IMAGE_RUNNING;
    __atomic_store_n(&has_ended, false, __ATOMIC_RELAXED);
    publish();
}

static bool react_to_signal(int signal_number)
{
    static bool paused_by_signal;
    if (!is_measured_process())
        return true;
    if (signal_number == SIGUSR1) {
        rts_heartbeat_request(REQUEST_DUMP);
        return false;
    }
    if (signal_number == SIGUSR2) {
        (paused_by_signal = !paused_by_signal) != rts_settings.paused ? tarry_pause() : tarry_resume();
        return false;
    }
    lifecycle_ending(IMAGE_SIGNALLED, signal_number);
    if (rts_settings.track_signals && !rts_holds_lock()) {
        rts_heartbeat_request(REQUEST_DUMP); /* writing text is not safe here */
        rts_heartbeat_await(REQUEST_DUMP);
    }
    return true;
}

static void keep_warning(const char *text)
{
    struct image_warning warning = {.record.kind = IMAGE_WARNING, .text = name_id(name_of(text, ""))};
    if (warning.text)
        profiler_append(&warning, sizeof warning, sizeof warning);
}

static bool store_metrics(void)
{
    for (const struct metric *metric = rts_metrics; metric < rts_metrics + rts_metric_count; metric++) {
        struct image_metric record = {
            {0, IMAGE_METRIC}, name_id(name_of(metric->name, "")), metric->counter, metric->unit};
        if (!profiler_append(&record, sizeof record, sizeof record))
            return false;
    }
    return true;
}

/* Names, modules and timers may be there already: made before the start, or by a parent. */
static bool open_image(void)
{
    RTS_LOCKED;
    rts_identity_start();
    if (!arena_open() || !names_store_all() || !code_store_all() || !timers_store_all() || !store_metrics() ||
        !threads_start()) {
        arena_forget();
        rts_warn("memory ran out, so this process is not measured");
        rts_print_warnings();
        return false;
    }
    metadata_store_all();
    arena_header()->timer_cost = rts_clock_cost() * 9 / 4; /* two readings, and a little more */
    arena_header()->beat_interval_ms = 1000 * (1 + (arena_is_mapped() ? 0 : (uint32_t)snapshot_seconds()));
    rts_keep_warnings(keep_warning);
    arena_reveal();
    return true;
}

static void load(void);

/* True if this call has started it. */
static bool start_once(void)
{
    static bool is_configured;
    is_starting = true;
    pthread_mutex_lock(&start_mutex);
    bool is_first = state == DORMANT;
    if (is_first && !is_configured) {
        is_configured = true;
        load();
        rts_settings_load();
        selection_load(rts_settings.select_file);
        if (rts_settings.paused)
            tarry_pause();
    }
    if (is_first) {
        rts_counters_choose();
        __atomic_store_n(&state, open_image() ? RUNNING : FAILED, __ATOMIC_RELEASE);
    }
    pthread_mutex_unlock(&start_mutex);
    is_starting = false;
    return is_first && profiler_is_running();
}

static const struct observer *tell_observers_of_start(void)
{
    RTS_LOCKED;
    observers_know_of_start = true;
    return observers;
}

static void start_services(void)
{
    if (lifecycle_catches_signals())
        rts_catch_signals(react_to_signal);
    rts_heartbeat_start(beat);
    if (gettid() == getpid() && profiler_thread())
        calls_settle_counters(); /* which opens them */
    for (const struct observer *observer = tell_observers_of_start(); observer; observer = observer->next)
        if (observer->started)
            observer->started();

    static bool has_sampler;
    void (*start_sampling)(void) =
        rts_settings.sampling && !has_sampler ? rts_plugin("sampling", "tarry_sampling_start") : NULL;
    has_sampler |= start_sampling != NULL;
    if (start_sampling)
        start_sampling();

    char line[PATH_MAX + 64];
    snprintf(line, sizeof line, "measuring node %u into %s", rts_identity.node, rts_folder());
    if (rts_settings.verbose)
        rts_say(line);
}

bool profiler_start(void)
{
    if (unlikely(__atomic_load_n(&state, __ATOMIC_ACQUIRE) == DORMANT) && lifecycle_may_measure()) {
        RTS_KEEP_ERRNO;
        if (start_once())
            start_services();
    }
    return profiler_is_running();
}

static bool add_observer(struct observer *observer)
{
    RTS_LOCKED;
    observer->next = observers;
    __atomic_store_n(&observers, observer, __ATOMIC_RELEASE);
    return observers_know_of_start;
}

void profiler_observe(struct observer *observer)
{
    if (add_observer(observer) && observer->started)
        observer->started();
}

void lifecycle_forked(void)
{
    state = DORMANT;
    start_mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    observers_know_of_start = has_ended = false;
}

static int exit_status;

/* The program's last timers may be in exit handlers or in destructors. Which kind runs last depends
 * on how Tarry was linked, so the profile is written when both have had their turn. */
static void finish(void)
{
    static int turns;
    if (++turns != 2 || !is_measured_process())
        return;
    RTS_OWN_WORK;
    thread_end();
    bool is_long = (int64_t)rts_monotonic_ns() - rts_clock_origin().monotonic_ns > SECOND_NS;
    if (rts_settings.profile) {
        metadata_note_placement(is_long || rts_identity.mpi_init_ns ? TOPOLOGY_ANYHOW : TOPOLOGY_IF_KNOWN);
        code_name_timers();
    }
    __atomic_store_n(&has_ended, true, __ATOMIC_RELAXED);
    {
        RTS_LOCKED;
        struct image_header *header = arena_header();
        header->status = header->ending == IMAGE_RUNNING ? exit_status & 0xff : header->status;
        header->ending = header->ending == IMAGE_RUNNING ? IMAGE_EXITED : header->ending;
    }
    update_header();
    if (rts_settings.trace)
        trace_finish();
    dump_final_text();
    arena_save(true);
    rts_print_warnings();
}

static void at_exit(int status, void *unused)
{
    (void)unused;
    exit_status = status;
    finish();
}

__attribute__((destructor(101))) static void unload(void)
{
    if (is_measured_process())
        FOR_EACH_OBSERVER(finishing);
    finish();
}

static void load(void)
{
    static bool is_loaded;
    if (is_loaded)
        return;
    is_loaded = true;
    rts_process_load();
    on_exit(at_exit, NULL);
    fork_watch();
    threads_watch_exits();
}

/* After the constructors of adapters/libc, and before the program's. */
__attribute__((constructor(102))) static void at_load(void)
{
    RTS_KEEP_ERRNO;
    load();
    enum process_role role = rts_process_role();
    if (role != ROLE_TOOL)
        rts_identity_reserve_variable();
    if (role == ROLE_SUBJECT)
        profiler_start();
}

void *profiler_append(const void *head, size_t head_size, size_t size)
{
    profiler_start();
    RTS_LOCKED;
    struct image_record *record = arena_reserve(((const struct image_record *)head)->kind, size);
    if (!record)
        return profiler_out_of_memory();
    memcpy(record + 1, (const struct image_record *)head + 1, head_size - sizeof *record);
    arena_commit();
    return record;
}

void profiler_mpi_initialized(int rank, int world_size)
{
    if (!profiler_start())
        return;
    {
        RTS_LOCKED;
        rts_identity_set_mpi((uint32_t)rank, (uint32_t)world_size);
    }
    if (rts_settings.profile)
        metadata_note_placement(TOPOLOGY_IF_FIRST);
    publish();
}

void profiler_mpi_finalized(void)
{
    RTS_LOCKED;
    rts_identity.flags |= IMAGE_MPI_FINALIZED;
}

void profiler_mpi_aborting(int error_code)
{
    lifecycle_ending(IMAGE_ABORTED, error_code);
}

void tarry_set_node(int node)
{
    if (!profiler_start() || (node == tarry_node() && rts_identity.flags & IMAGE_NODE_SET))
        return;
    RTS_LOCKED;
    if (node < 0 || node > IMAGE_MAX_NODE_NUMBER)
        rts_warn("the node number %d is ignored: it must be from 0 to %d", node, IMAGE_MAX_NODE_NUMBER);
    else if (rts_identity.mpi_init_ns && !(rts_identity.flags & IMAGE_CHILD))
        rts_warn("the program's own node numbers are ignored: each node is its rank in MPI_COMM_WORLD");
    else
        rts_identity_set_node((uint32_t)node);
    publish();
}

void tarry_set_context(int context)
{
    if (!profiler_start() || context < 0 || context == tarry_context())
        return;
    RTS_LOCKED;
    rts_identity.context = (uint32_t)context;
    publish();
}

int tarry_node(void)
{
    return profiler_start() ? (int)rts_identity.node : 0;
}

int tarry_context(void)
{
    return profiler_start() ? (int)rts_identity.context : 0;
}

const char *profiler_folder(void)
{
    profiler_start();
    return rts_folder();
}

const char *profiler_file_stem(void)
{
    return rts_file_stem();
}
