#include "profiler/process/lifecycle.h"

#include "groups/selection.h"
#include "profiler/calls.h"
#include "profiler/code.h"
#include "profiler/gate.h"
#include "profiler/process/endings.h"
#include "profiler/process/fork.h"
#include "profiler/process/metadata.h"
#include "profiler/strings.h"
#include "rts/arena.h"
#include "rts/counters.h"
#include "rts/identity.h"
#include "rts/loader.h"
#include "rts/process.h"
#include "rts/signals/handlers.h"
#include "rts/signals/stacks.h"
#include "rts/spool/spool.h"
#include "rts/syscall.h"
#include "rts/warnings.h"

#include <stdio.h>

enum state { DORMANT, CANDIDATE, RUNNING, FAILED };

static enum state state;
static pthread_mutex_t start_mutex = PTHREAD_MUTEX_INITIALIZER;
static RTS_THREAD_LOCAL bool is_starting;
static struct observer *observers;
static bool observers_know_of_start;
static pid_t candidate; /* a child of vfork must not start the profile in its parent's memory */

static enum state current_state(void)
{
    return __atomic_load_n(&state, __ATOMIC_ACQUIRE);
}

const struct observer *lifecycle_observers(void)
{
    return __atomic_load_n(&observers, __ATOMIC_ACQUIRE);
}

bool profiler_is_running(void)
{
    return current_state() == RUNNING;
}

bool lifecycle_may_measure(void)
{
    return !is_starting && !rts_holds_lock();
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
    bool is_open = arena_open();
    rts_identity_take_context();
    if (!is_open || !names_store_all() || !code_store_all() || !timers_store_all() || !store_metrics() ||
        !threads_start()) {
        spool_leave();
        arena_forget();
        rts_warn("memory ran out, so this process is not measured");
        rts_release_warnings(NULL);
        return false;
    }
    metadata_store_all();
    gate_store_pauses();
    arena_header()->timer_cost = rts_clock_cost() * 9 / 4; /* two readings, and a little more */
    rts_release_warnings(keep_warning);
    arena_reveal();
    return true;
}

static void load(void)
{
    static bool is_loaded;
    if (is_loaded)
        return;
    is_loaded = true;
    if (rts_inherits_filter()) {
        state = FAILED;
        return;
    }
    rts_process_load();
    endings_watch_exit();
    fork_watch();
    threads_watch_exits();
}

/* All that a signal handler could not do. */
static void configure(void)
{
    static bool is_configured;
    if (is_configured)
        return;
    is_configured = true;
    rts_settings_load();
    selection_load(rts_settings.select_file);
    if (rts_settings.paused)
        tarry_pause();
}

/* Sets the bool at `argument` if this call has started it. */
static void start_once(void *argument)
{
    is_starting = true;
    pthread_mutex_lock(&start_mutex);
    load();
    bool is_first = state <= CANDIDATE;
    if (is_first) {
        configure();
        rts_counters_choose();
        __atomic_store_n(&state, open_image() ? RUNNING : FAILED, __ATOMIC_RELEASE);
    }
    pthread_mutex_unlock(&start_mutex);
    is_starting = false;
    *(bool *)argument = is_first && profiler_is_running();
}

static const struct observer *tell_observers_of_start(void)
{
    RTS_LOCKED;
    observers_know_of_start = true;
    return observers;
}

static void say_where(void *unused)
{
    (void)unused;
    char line[PATH_MAX + 64];
    snprintf(line, sizeof line, "measuring node %u into %s", rts_identity.rank, rts_folder());
    rts_say(line);
}

static void start(bool may_be_in_handler)
{
    RTS_KEEP_ERRNO;
    bool has_started;
    rts_with_ample_stack(start_once, &has_started);
    if (!has_started)
        return;
    endings_catch_signals();
    if (rts_thread_id() == rts_process_id() && profiler_thread() && !may_be_in_handler)
        calls_settle_counters(); /* which opens them */
    for (const struct observer *observer = tell_observers_of_start(); observer; observer = observer->next)
        if (observer->started)
            observer->started();
    if (rts_settings.verbose)
        rts_with_ample_stack(say_where, NULL);
}

bool profiler_start(void)
{
    if (unlikely(current_state() <= CANDIDATE) && lifecycle_may_measure())
        start(false);
    return profiler_is_running();
}

bool profiler_start_candidate(void)
{
    if (unlikely(current_state() == CANDIDATE) && lifecycle_may_measure() && rts_process_id() == candidate)
        start(true);
    return profiler_is_running();
}

static void become_candidate(void)
{
    candidate = rts_process_id();
    __atomic_store_n(&state, CANDIDATE, __ATOMIC_RELEASE);
    FOR_EACH_OBSERVER(awaited);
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
    else if (current_state() == CANDIDATE && observer->awaited)
        observer->awaited();
}

void profiler_mpi_file_opening(const char *name)
{
    FOR_EACH_OBSERVER(mpi_file_opening, name);
}

void lifecycle_forked(void)
{
    bool is_candidate = state == RUNNING || state == CANDIDATE;
    bool was_starting = pthread_mutex_trylock(&start_mutex) != 0;
    state = rts_is_confined() || state == FAILED || (was_starting && !is_candidate) ? FAILED : DORMANT;
    start_mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    observers_know_of_start = false;
    FOR_EACH_OBSERVER(forked);
    if (is_candidate && state == DORMANT)
        become_candidate();
}

/* What has not started by now never can. */
void lifecycle_confine(const struct sock_fprog *filter)
{
    RTS_KEEP_ERRNO;
    if (!rts_is_confined()) {
        if (rts_process_role() == ROLE_BYSTANDER && loader_links_tarry())
            profiler_start();
        rts_catch_signals(NULL); /* the keeper will see how it ends */
        RTS_LOCKED;
        rts_bequeath_filter();
        if (state <= CANDIDATE)
            __atomic_store_n(&state, FAILED, __ATOMIC_RELEASE);
    }
    if (!filter) {
        rts_warn("measuring ends where the program's strict seccomp mode begins");
        endings_announce(IMAGE_RUNNING, 0);
        gate_shut(); /* that mode forbids even reading the clock */
    }
    rts_filter_add(filter);
    FOR_EACH_OBSERVER(confining);
    if (!filter)
        __atomic_store_n(&state, FAILED, __ATOMIC_RELEASE);
}

/* A script's programs come and go, and share one keeper. */
static void keep_spool_open(void)
{
    rts_settings_load();
    RTS_LOCKED;
    rts_identity_start();
    if (rts_settings.profile || rts_settings.trace)
        spool_keep_open();
}

/* After the constructors of adapters/libc, and before the program's. */
__attribute__((constructor(102))) static void at_load(void)
{
    RTS_KEEP_ERRNO;
    load();
    if (state == FAILED)
        return;
    enum process_role role = rts_process_role();
    if (role != ROLE_TOOL)
        rts_identity_reserve_variable();
    if (role == ROLE_SUBJECT) {
        profiler_start();
    } else if (rts_is_launched()) {
        keep_spool_open();
    }
    if (role == ROLE_CANDIDATE && state == DORMANT) {
        configure();
        if (!rts_counters_are_asked_for()) /* PAPI cannot be loaded in a signal handler */
            become_candidate();
    }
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
