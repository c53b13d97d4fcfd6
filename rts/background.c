#include "rts/background.h"

#include "rts/clock.h"
#include "rts/process.h"

#include <fcntl.h>
#include <linux/close_range.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

struct coarse_clock rts_coarse_clock;

static void (*on_beat)(unsigned requests);
static unsigned requested, being_served;
static bool stopping, main_has_left;
static struct own_thread {
    const char *name;
    pthread_t thread;
    bool runs;
} heartbeat = {.name = "tarry-heartbeat"}, ticker = {.name = "tarry-ticker"},
  closer = {.name = "tarry-closer"};
static RTS_THREAD_LOCAL bool is_background;

bool rts_is_background_thread(void)
{
    return is_background;
}

static void sleep_microseconds(long microseconds)
{
    nanosleep(&(struct timespec){0, microseconds * 1000}, NULL);
}

static void spawn(struct own_thread *own, void *(*body)(void *))
{
    RTS_OWN_WORK;
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL); /* the thread inherits this */
    int error = pthread_create(&own->thread, NULL, body, NULL);
    if (error)
        rts_warn("cannot start the thread %s: %s", own->name, strerror(error));
    __atomic_store_n(&own->runs, !error, __ATOMIC_RELEASE);
}

static bool runs(const struct own_thread *own)
{
    return __atomic_load_n(&own->runs, __ATOMIC_ACQUIRE);
}

static void become_background(const char *name)
{
    is_background = true;
    rts_own_work++;
    pthread_setname_np(pthread_self(), name);
}

/* The steps are random, so that periodic work cannot beat against them. They are shorter at first,
 * so that a short run gets enough of them. */
static void *tick(void *unused)
{
    become_background(ticker.name);
    unsigned seed = (unsigned)rts_ticks();
    for (long step = 0; !__atomic_load_n(&stopping, __ATOMIC_RELAXED); step++) {
        long mean = step < 8000 ? 200 : 1000;
        __atomic_store_n(&rts_coarse_clock.ticks, rts_ticks(), __ATOMIC_RELAXED);
        sleep_microseconds(mean / 4 + rand_r(&seed) % (mean * 3 / 2));
    }
    return unused;
}

/* With descriptors of its own the thread can neither take a number that the program counts on
 * nor have one closed under it. */
static void leave_descriptors(void)
{
    if (syscall(SYS_close_range, 0, ~0U, CLOSE_RANGE_UNSHARE) == 0)
        for (int standard = 0; standard < 3; standard++)
            open("/dev/null", O_RDWR);
}

static void *beat(void *unused)
{
    become_background(heartbeat.name);
    for (long milliseconds = 25, first = 1;; first = 0) {
        struct timespec pause = {milliseconds / 1000, milliseconds % 1000 * 1000000};
        syscall(SYS_futex, &requested, FUTEX_WAIT_PRIVATE, 0, &pause, NULL, 0);
        if (first)
            leave_descriptors();
        __atomic_store_n(&being_served, ~0U, __ATOMIC_SEQ_CST);
        unsigned requests = __atomic_exchange_n(&requested, 0, __ATOMIC_SEQ_CST);
        if (requests & REQUEST_TICKER && !runs(&ticker))
            spawn(&ticker, tick);
        on_beat(requests);
        __atomic_store_n(&being_served, 0, __ATOMIC_SEQ_CST);

        struct process_status status = rts_process_status();
        if (status.main_has_ended && status.live_threads <= 1U + runs(&ticker) + runs(&closer))
            break;
        milliseconds = status.main_has_ended ? 50 : milliseconds < 500 ? milliseconds * 2 : 1000;
    }
    __atomic_store_n(&stopping, true, __ATOMIC_RELAXED);
    if (runs(&ticker))
        pthread_join(ticker.thread, NULL);
    return unused;
}

/* A process whose main thread has left runs its exit handlers on whichever thread ends last. That
 * must be one with the program's descriptors, or its buffered output would be lost. */
static void *end_last(void *unused)
{
    pthread_join(heartbeat.thread, NULL);
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
    return unused;
}

static void spawn_closer_if_due(void)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    if (!__atomic_load_n(&main_has_left, __ATOMIC_SEQ_CST))
        return;
    pthread_mutex_lock(&mutex);
    if (runs(&heartbeat) && !runs(&closer))
        spawn(&closer, end_last);
    pthread_mutex_unlock(&mutex);
}

void rts_main_thread_leaving(void)
{
    __atomic_store_n(&main_has_left, true, __ATOMIC_SEQ_CST);
    spawn_closer_if_due();
}

void rts_heartbeat_start(void (*each_beat)(unsigned requests))
{
    on_beat = each_beat;
    spawn(&heartbeat, beat);
    spawn_closer_if_due();
}

void rts_heartbeat_request(unsigned requests)
{
    RTS_KEEP_ERRNO;
    __atomic_fetch_or(&requested, requests, __ATOMIC_SEQ_CST);
    syscall(SYS_futex, &requested, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}

void rts_heartbeat_delegate(unsigned requests)
{
    if (rts_holds_lock() || is_background || !runs(&heartbeat))
        return;
    RTS_OWN_WORK;
    rts_heartbeat_request(requests);
    for (int waited = 0; waited < 2000; waited++) {
        if (!(__atomic_load_n(&requested, __ATOMIC_SEQ_CST) & requests) &&
            !__atomic_load_n(&being_served, __ATOMIC_SEQ_CST))
            return;
        sleep_microseconds(1000);
    }
}

void rts_background_forked(void)
{
    requested = being_served = 0;
    heartbeat.runs = ticker.runs = closer.runs = stopping = main_has_left = false;
    rts_coarse_clock.ticks = 0;
}
