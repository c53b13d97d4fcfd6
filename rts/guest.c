/* Guards that keep Tarry's work from showing in the program's errno, signals and cancellation. */
#include "rts/rts.h"

#include <errno.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

RTS_THREAD_LOCAL int rts_own_work;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static RTS_THREAD_LOCAL int lock_depth;
static uint64_t holder_mask;
static int holder_cancel_state;

int rts_errno(void)
{
    return errno;
}

void rts_restore_errno(const int *saved)
{
    errno = *saved;
}

/* pthread_sigmask would leave out the signals that libc reserves, one of which brings samples. */
static uint64_t change_mask(int how, uint64_t signals)
{
    uint64_t before;
    syscall(SYS_rt_sigprocmask, how, &signals, &before, sizeof signals);
    return before;
}

/* Faults stay deliverable: blocked, they would bypass the program's handlers. */
#define BIT(signal_number) (UINT64_C(1) << ((signal_number)-1))
static const uint64_t faults =
    BIT(SIGSEGV) | BIT(SIGBUS) | BIT(SIGFPE) | BIT(SIGILL) | BIT(SIGTRAP) | BIT(SIGSYS);

int rts_lock(void)
{
    int saved_errno = errno;
    if (lock_depth == 0) {
        uint64_t before = change_mask(SIG_BLOCK, ~faults);
        pthread_mutex_lock(&mutex);
        holder_mask = before;
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &holder_cancel_state);
    }
    lock_depth++;
    rts_own_work++;
    return saved_errno;
}

void rts_unlock(const int *saved_errno)
{
    rts_own_work--;
    if (--lock_depth == 0) {
        uint64_t before = holder_mask;
        int cancel_state = holder_cancel_state;
        pthread_mutex_unlock(&mutex);
        pthread_setcancelstate(cancel_state, NULL);
        change_mask(SIG_SETMASK, before);
    }
    errno = *saved_errno;
}

bool rts_holds_lock(void)
{
    return lock_depth > 0;
}

static const int write_signals[] = {SIGPIPE, SIGXFSZ};

struct rts_work rts_begin_work(void)
{
    struct rts_work work = {.saved_errno = errno, .floating = floating_hold()};
    work.mask = change_mask(SIG_BLOCK, BIT(SIGPIPE) | BIT(SIGXFSZ));
    sigpending(&work.pending);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &work.cancel_state);
    rts_own_work++;
    return work;
}

void rts_end_work(const struct rts_work *work)
{
    sigset_t pending;
    sigpending(&pending);
    for (size_t i = 0; i < COUNT_OF(write_signals); i++) {
        if (sigismember(&pending, write_signals[i]) && !sigismember(&work->pending, write_signals[i])) {
            sigset_t raised;
            sigemptyset(&raised);
            sigaddset(&raised, write_signals[i]);
            sigtimedwait(&raised, NULL, &(struct timespec){0});
        }
    }
    rts_own_work--;
    pthread_setcancelstate(work->cancel_state, NULL);
    change_mask(SIG_SETMASK, work->mask);
    floating_restore(work->floating);
    errno = work->saved_errno;
}
