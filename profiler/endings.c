#include "profiler/endings.h"

#include "profiler/code.h"
#include "profiler/dump.h"
#include "profiler/lifecycle.h"
#include "profiler/metadata.h"
#include "profiler/pulse.h"
#include "profiler/timers.h"
#include "profiler/trace.h"
#include "rts/arena.h"
#include "rts/background.h"
#include "rts/identity.h"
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

void endings_announce(enum image_ending ending, int status)
{
    if (!is_measured_process())
        return;
    RTS_LOCKED;
    note_ending(ending, status);
    if (ending == IMAGE_REPLACED && roster_count(&all_timers) == IMAGE_ROOT_TIMER &&
        !(rts_identity.flags & IMAGE_CHILD) && !rts_identity.mpi_init_ns && rts_age_ns() < SECOND_NS) {
        /* It was only there to start the real program. */
        arena_withdraw();
        rts_identity_disown();
    } else {
        pulse_publish();
    }
    rts_print_warnings();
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
    if (rts_settings.track_signals && !rts_holds_lock()) {
        rts_heartbeat_request(REQUEST_DUMP); /* writing text is not safe here */
        rts_heartbeat_await(REQUEST_DUMP);
    }
    return true;
}

void endings_catch_signals(void)
{
    if (endings_are_caught())
        rts_catch_signals(react_to_signal);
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

void endings_watch_exit(void)
{
    on_exit(at_exit, NULL);
}

void profiler_mpi_aborting(int error_code)
{
    endings_announce(IMAGE_ABORTED, error_code);
}
