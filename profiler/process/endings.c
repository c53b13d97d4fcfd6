#include "profiler/process/endings.h"

#include "profiler/code.h"
#include "profiler/process/lifecycle.h"
#include "profiler/process/metadata.h"
#include "profiler/process/pulse.h"
#include "profiler/text/dump.h"
#include "profiler/timers.h"
#include "profiler/trace/trace.h"
#include "rts/arena.h"
#include "rts/background.h"
#include "rts/files.h"
#include "rts/identity.h"
#include "rts/reserve.h"
#include "rts/signals.h"
#include "rts/warnings.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

bool endings_are_caught(void)
{
    return rts_settings.profile && (rts_handlers_are_hidden || !arena_is_mapped());
}

/* A child of vfork shares the parent's memory, and must leave its profile alone. */
static bool is_measured_process(void)
{
    return profiler_is_running() && (pid_t)rts_identity.pid == getpid();
}

/* The first word counts: MPI_Abort goes on to _exit or a signal, but is the cause. */
static void note_ending(enum image_ending ending, int status)
{
    RTS_LOCKED;
    struct image_header *header = arena_header();
    if (header->ending == IMAGE_RUNNING) {
        header->status = status;
        header->ending = ending;
    }
}

/* Whether the process was only there to start the real program. */
static bool is_mere_starter(void)
{
    return roster_count(&all_timers) == IMAGE_ROOT_TIMER && !(rts_identity.flags & IMAGE_CHILD) &&
           !rts_identity.mpi_init_ns && rts_age_ns() < SECOND_NS;
}

struct announcement {
    enum image_ending ending;
    int status;
};

static void announce(void *argument)
{
    const struct announcement *news = argument;
    note_ending(news->ending, news->status);
    if (news->ending == IMAGE_REPLACED && is_mere_starter()) {
        RTS_LOCKED;
        arena_withdraw();
        rts_identity_disown();
    } else {
        pulse_publish();
        if (news->ending == IMAGE_REPLACED && !(rts_identity.flags & IMAGE_CHILD))
            rts_heartbeat_delegate(REQUEST_DUMP); /* exec may be called where writing text is not safe */
    }
    rts_print_warnings();
}

void endings_announce(enum image_ending ending, int status)
{
    if (is_measured_process())
        rts_with_ample_stack(announce, &(struct announcement){ending, status});
}

void endings_retract(void)
{
    if (!is_measured_process())
        return;
    RTS_LOCKED;
    arena_header()->ending = IMAGE_RUNNING;
    pulse_publish();
}

/* A launcher that ends a job sends SIGTERM to every rank, and SIGKILL as soon as one has died.
 * Lingering gives the other ranks time for their snapshots. */
static void linger_for_other_ranks(void)
{
    if (!arena_is_mapped() && rts_identity.world_size > 1)
        nanosleep(&(struct timespec){0, SECOND_NS / 2}, NULL);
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
    endings_announce(IMAGE_SIGNALLED, signal_number);
    if (signal_number == SIGTERM)
        linger_for_other_ranks();
    if (rts_settings.track_signals)
        rts_heartbeat_delegate(REQUEST_DUMP); /* writing text is not safe here */
    return true;
}

static void publish(void *unused)
{
    (void)unused;
    pulse_publish();
}

/* A program that has survived many handles its faults as a matter of course. */
static void react_to_threat(void)
{
    enum { MOST_THREATS = 16 };
    static unsigned threats;
    if (is_measured_process() && !arena_is_mapped() &&
        __atomic_fetch_add(&threats, 1, __ATOMIC_RELAXED) < MOST_THREATS)
        rts_with_ample_stack(publish, NULL);
}

void endings_catch_signals(void)
{
    static const struct signal_reactions reactions = {react_to_signal, react_to_threat};
    if (endings_are_caught())
        rts_catch_signals(&reactions);
}

static int exit_status;

static void write_profile(void *unused)
{
    (void)unused;
    RTS_OWN_WORK;
    rts_reserve_release();
    thread_end();
    if (rts_lacks_descriptors()) {
        note_ending(IMAGE_EXITED, exit_status & 0xff);
        rts_heartbeat_delegate(REQUEST_DUMP); /* it has its own */
        rts_print_warnings();
        return;
    }
    bool is_long = rts_age_ns() > SECOND_NS;
    if (rts_settings.profile) {
        metadata_note_placement(is_long || rts_identity.mpi_init_ns ? TOPOLOGY_ANYHOW : TOPOLOGY_IF_KNOWN);
        code_name_timers();
    }
    note_ending(IMAGE_EXITED, exit_status & 0xff);
    pulse_update_header();
    if (rts_settings.trace)
        trace_finish();
    dump_text(NULL, true);
    arena_save(true);
    rts_print_warnings();
}

/* The program's last timers may be in exit handlers or in destructors. Which kind runs last depends
 * on how Tarry was linked, so the profile is written when both have had their turn. */
static void finish(void)
{
    static int turns;
    if (++turns == 2 && is_measured_process())
        rts_with_ample_stack(write_profile, NULL);
}

static void tell_observers_of_finish(void *unused)
{
    (void)unused;
    FOR_EACH_OBSERVER(finishing);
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
        rts_with_ample_stack(tell_observers_of_finish, NULL);
    finish();
}

void endings_watch_exit(void)
{
    on_exit(at_exit, NULL);
}

void profiler_mpi_aborting(int error_code)
{
    endings_announce(IMAGE_ABORTED, error_code);
}
