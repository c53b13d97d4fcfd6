/* Guards that keep Tarry's work from showing in the program's errno, signals and cancellation. */
#include "rts/rts.h"

#include "rts/syscall.h"
#include "rts/warnings.h"

#include <linux/futex.h>
#include <pthread.h>

RTS_THREAD_LOCAL int rts_own_work;

/* Not libc's mutex, whose waits would bypass rts_syscall. */
enum { FREE, HELD, CONTESTED };
static uint32_t lock;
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
uint64_t rts_change_mask(int how, uint64_t signals)
{
    uint64_t before = 0;
    rts_syscall(SYS_rt_sigprocmask, how, &signals, &before, sizeof signals);
    return before;
}

/* Faults stay deliverable: blocked, they would bypass the program's handlers. */
uint64_t rts_block_signals(void)
{
    return rts_change_mask(SIG_BLOCK, ~(SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS) | SIGNAL_BIT(SIGFPE) |
                                        SIGNAL_BIT(SIGILL) | SIGNAL_BIT(SIGTRAP) | SIGNAL_BIT(SIGSYS)));
}

/* glibc's pthread_setcancelstate would act on a pending asynchronous cancellation without making the thread's
 * result PTHREAD_CANCELED. */
static void restore_cancellation(int state)
{
    int type;
    pthread_setcanceltype(PTHREAD_CANCEL_DEFERRED, &type);
    pthread_setcancelstate(state, NULL);
    pthread_setcanceltype(type, NULL);
}

static void acquire(void)
{
    if (__atomic_compare_exchange_n(&lock, &(uint32_t){FREE}, HELD, false, __ATOMIC_ACQUIRE,
                                    __ATOMIC_RELAXED))
        return;
    /* Under a filter, the holder may be unable to wake anyone. */
    while (__atomic_exchange_n(&lock, CONTESTED, __ATOMIC_ACQUIRE) != FREE)
        rts_syscall(SYS_futex, &lock, FUTEX_WAIT_PRIVATE, CONTESTED, (&(struct timespec){0, 100000000}));
}

int rts_lock(void)
{
    int saved_errno = errno;
    uint64_t before = lock_depth ? 0 : rts_block_signals();
    rts_own_work++;
    if (lock_depth++ == 0) {
        acquire();
        holder_mask = before;
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &holder_cancel_state);
    }
    return saved_errno;
}

void rts_unlock(const int *saved_errno)
{
    uint64_t before = holder_mask;
    int cancel_state = holder_cancel_state;
    if (lock_depth == 1 && __atomic_exchange_n(&lock, FREE, __ATOMIC_RELEASE) == CONTESTED)
        rts_syscall(SYS_futex, &lock, FUTEX_WAKE_PRIVATE, 1);
    rts_own_work--;
    if (--lock_depth == 0) {
        rts_change_mask(SIG_SETMASK, before);
        restore_cancellation(cancel_state);
        rts_print_warnings();
    }
    errno = *saved_errno;
}

bool rts_holds_lock(void)
{
    return lock_depth > 0;
}

void rts_lock_forked(void)
{
    if (__atomic_exchange_n(&lock, FREE, __ATOMIC_RELAXED) != FREE)
        rts_memory_forget_spares();
}

static const uint64_t write_signals = SIGNAL_BIT(SIGPIPE) | SIGNAL_BIT(SIGXFSZ);

static uint64_t pending_signals(void)
{
    uint64_t pending = 0;
    rts_syscall(SYS_rt_sigpending, &pending, sizeof pending);
    return pending;
}

struct rts_work rts_begin_work(void)
{
    struct rts_work work = {.saved_errno = errno, .floating = floating_hold()};
    work.mask = rts_change_mask(SIG_BLOCK, write_signals);
    work.pending = pending_signals();
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &work.cancel_state);
    rts_own_work++;
    return work;
}

void rts_end_work(const struct rts_work *work)
{
    uint64_t raised = pending_signals() & ~work->pending & write_signals;
    while (raised &&
           rts_syscall(SYS_rt_sigtimedwait, &raised, NULL, &(struct timespec){0}, sizeof raised) > 0)
        continue;
    rts_own_work--;
    restore_cancellation(work->cancel_state);
    rts_change_mask(SIG_SETMASK, work->mask);
    floating_restore(work->floating);
    errno = work->saved_errno;
}
