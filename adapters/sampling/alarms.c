/* The alarms come on the real-time signal that libc keeps for setuid in threaded programs (see
 * nptl(7)). No program can block, handle, reset or wait for it, so none can meet a sample, and every
 * thread gets them. libc's own uses are passed on to its handler.
 *
 * A timer on a thread's CPU time expires only while the thread runs, so it wakes no system call. */
#include "adapters/sampling/sampling.h"

#include "rts/clock.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

enum { ALARM_SIGNAL = 33, LEAST_STACK = 16 << 10 };

typedef void signal_handler(int, siginfo_t *, void *);

/* libc's sigaction refuses the signal, so this is the kernel's structure. */
struct kernel_action {
    signal_handler *handler;
    unsigned long flags;
    uint64_t restorer_and_mask[2];
};

static signal_handler *libc_handler;
static alarm_action *on_alarm;
static uint64_t period;
static bool is_started;

static RTS_THREAD_LOCAL struct {
    int timer;
    enum { UNKNOWN, ARMED, ENDED } state;
} own;

static uintptr_t interrupted_address(const ucontext_t *context)
{
#if defined(__x86_64__)
    return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
#elif defined(__aarch64__)
    return context->uc_mcontext.pc;
#elif defined(__powerpc64__)
    return context->uc_mcontext.gp_regs[32];
#else
    (void)context;
    return 0;
#endif
}

/* The program's own handler may be running on a small alternate stack. */
static bool is_short_of_stack(const ucontext_t *context)
{
    uintptr_t room = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)context->uc_stack.ss_sp;
    return room < context->uc_stack.ss_size && room < LEAST_STACK;
}

static void handle(int signal_number, siginfo_t *info, void *context)
{
    if (info->si_code != SI_TIMER) {
        libc_handler(signal_number, info, context);
        return;
    }
    if (own.state == UNKNOWN) { /* another thread has armed this one */
        own.timer = info->si_timerid;
        own.state = ARMED;
    }
    if (own.state == ARMED && own.timer == info->si_timerid && !is_short_of_stack(context))
        on_alarm(interrupted_address(context), 1 + (unsigned)info->si_overrun);
}

/* libc has put its handler in place by the time that it starts a thread, such as the heartbeat. */
static bool take_signal(void)
{
    struct kernel_action action;
    if (syscall(SYS_rt_sigaction, ALARM_SIGNAL, NULL, &action, sizeof(uint64_t)) != 0 ||
        !(action.flags & SA_SIGINFO))
        return false;
    if (action.handler == handle)
        return true;
    libc_handler = action.handler;
    action.handler = handle;
    action.flags = (action.flags | SA_RESTART) & ~(unsigned long)SA_ONSTACK;
    return syscall(SYS_rt_sigaction, ALARM_SIGNAL, &action, NULL, sizeof(uint64_t)) == 0;
}

static struct timespec timespec_of(uint64_t nanoseconds)
{
    return (struct timespec){(time_t)(nanoseconds / SECOND_NS), (long)(nanoseconds % SECOND_NS)};
}

/* Returns the timer, or -1. The clock is the one that pthread_getcpuclockid would give. */
static int arm(pid_t thread, uint64_t first)
{
    clockid_t clock = (clockid_t)(~(unsigned)thread << 3 | 6);
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = ALARM_SIGNAL};
    event._sigev_un._tid = thread;
    int timer;
    if (syscall(SYS_timer_create, clock, &event, &timer) != 0) {
        if (errno != EINVAL) /* else the thread has just ended */
            rts_warn("a thread is not sampled, for want of a timer: %s", strerror(errno));
        return -1;
    }
    syscall(SYS_timer_settime, timer, 0, &(struct itimerspec){timespec_of(period), timespec_of(first)}, NULL);
    return timer;
}

static void arm_self(uint64_t first)
{
    own.timer = arm(gettid(), first);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    own.state = own.timer < 0 ? UNKNOWN : ARMED;
}

/* Libraries such as OpenBLAS start their threads before measuring begins. */
static void arm_others(void)
{
    enum { DOTS_SELF_AND_HEARTBEAT = 4 };
    struct stat status;
    if (stat("/proc/self/task", &status) != 0 || status.st_nlink <= DOTS_SELF_AND_HEARTBEAT)
        return;
    RTS_OWN_WORK;
    DIR *threads = opendir("/proc/self/task");
    if (!threads)
        return;
    for (const struct dirent *entry; (entry = readdir(threads));) {
        pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
        if (thread > 0 && thread != gettid())
            arm(thread, period);
    }
    closedir(threads);
}

bool alarms_start(uint64_t period_ns, alarm_action *action)
{
    RTS_KEEP_ERRNO;
    period = period_ns;
    on_alarm = action;
    if (!take_signal()) {
        rts_warn("going on without sampling: its signal is not to be had");
        return false;
    }
    __atomic_store_n(&is_started, true, __ATOMIC_RELEASE);
    arm_self(period);
    arm_others();
    return true;
}

/* The first period is cut at random, so that threads shorter than a period get their share. */
void alarms_thread_spawned(void)
{
    RTS_KEEP_ERRNO;
    if (__atomic_load_n(&is_started, __ATOMIC_ACQUIRE))
        arm_self(1 + (rts_ticks() * UINT64_C(0x9E3779B97F4A7C15) >> 20) % period);
}

void alarms_thread_ending(void)
{
    RTS_KEEP_ERRNO;
    bool was_armed = own.state == ARMED;
    own.state = ENDED;
    if (was_armed)
        syscall(SYS_timer_delete, own.timer);
}

/* A child inherits no timer. */
void alarms_forked(void)
{
    is_started = false;
    own.state = UNKNOWN;
}
