#include "profiler/process/lifecycle.h"

#include "groups/selection.h"
#include "profiler/calls.h"
#include "profiler/code.h"
#include "profiler/process/endings.h"
#include "profiler/process/fork.h"
#include "profiler/process/metadata.h"
#include "profiler/process/pulse.h"
#include "profiler/strings.h"
#include "rts/arena.h"
#include "rts/background.h"
#include "rts/counters.h"
#include "rts/identity.h"
#include "rts/reserve.h"
#include "rts/warnings.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

enum state { DORMANT, RUNNING, FAILED };

static enum state state;
static pthread_mutex_t start_mutex = PTHREAD_MUTEX_INITIALIZER;
static RTS_THREAD_LOCAL bool is_starting;
static struct observer *observers;
static bool observers_know_of_start;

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
    pulse_note_interval();
    rts_keep_warnings(keep_warning);
    arena_reveal();
    return true;
}

static void load(void)
{
    static bool is_loaded;
    if (is_loaded)
        return;
    is_loaded = true;
    rts_process_load();
    rts_reserve_take();
    endings_watch_exit();
    fork_watch();
    threads_watch_exits();
}

/* Sets the bool at `argument` if this call has started it. */
static void start_once(void *argument)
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
    *(bool *)argument = is_first && profiler_is_running();
}

static const struct observer *tell_observers_of_start(void)
{
    RTS_LOCKED;
    observers_know_of_start = true;
    return observers;
}

static void start_services(void)
{
    endings_catch_signals();
    pulse_start();
    if (gettid() == getpid() && profiler_thread())
        calls_settle_counters(); /* which opens them */
    for (const struct observer *observer = tell_observers_of_start(); observer; observer = observer->next)
        if (observer->started)
            observer->started();

    char line[PATH_MAX + 64];
    snprintf(line, sizeof line, "measuring node %u into %s", rts_identity.rank, rts_folder());
    if (rts_settings.verbose)
        rts_say(line);
}

bool profiler_start(void)
{
    if (unlikely(__atomic_load_n(&state, __ATOMIC_ACQUIRE) == DORMANT) && lifecycle_may_measure()) {
        RTS_KEEP_ERRNO;
        bool has_started;
        rts_with_ample_stack(start_once, &has_started);
        if (has_started)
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
    observers_know_of_start = false;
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
