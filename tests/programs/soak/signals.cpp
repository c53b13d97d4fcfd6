#include "soak.h"

#include <setjmp.h>
#include <sys/mman.h>
#include <sys/time.h>

enum { ALTERNATE_SIZE = 64 * KIB };

static thread_local sigjmp_buf landing;
static thread_local volatile uint64_t seen_by_handler;
static thread_local char *alternate_stack;

// Gives the thread an alternate stack, with a guard page, if it is wanted.
struct AlternateStack {
    const size_t page = sysconf(_SC_PAGESIZE);
    explicit AlternateStack(bool is_wanted)
    {
        if (!is_wanted)
            return;
        char *room = (char *)mmap(nullptr, page + ALTERNATE_SIZE, PROT_READ | PROT_WRITE,
                                  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        stack_t stack = {alternate_stack = room + page, 0, ALTERNATE_SIZE};
        CHECK(mprotect(room, page, PROT_NONE) == 0 && sigaltstack(&stack, nullptr) == 0);
    }
    ~AlternateStack()
    {
        if (!alternate_stack)
            return;
        stack_t none = {nullptr, SS_DISABLE, 0};
        CHECK(sigaltstack(&none, nullptr) == 0 && munmap(alternate_stack - page, page + ALTERNATE_SIZE) == 0);
        alternate_stack = nullptr;
    }
};

// What the program can learn of its mask, its handlers and its alternate stack.
uint64_t signal_state()
{
    sigset_t blocked;
    stack_t stack;
    pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
    sigaltstack(nullptr, &stack);
    uint64_t digest = mix(mix(stack.ss_flags, stack.ss_size), stack.ss_sp == alternate_stack);
    for (int number = 1; number <= SIGRTMAX; number = number == SIGSYS ? SIGRTMIN : number + 1)
        digest = mix(digest, sigismember(&blocked, number));
    static const int watched[] = {SIGSEGV, SIGTERM, SIGABRT, SIGPROF, SIGUSR1};
    for (int number : watched) {
        struct sigaction action;
        sigaction(number, nullptr, &action);
        digest = mix(mix(digest, action.sa_handler == SIG_DFL), action.sa_flags & (SA_ONSTACK | SA_RESTART));
    }
    return digest;
}

__attribute__((noinline)) static void use_much_stack()
{
    volatile char room[512 * KIB];
    for (size_t i = sizeof room; i; i -= 4 * KIB)
        room[i - 1] = 1;
}

static void look_around(int number)
{
    TIMED("handler");
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    bool is_on_alternate = alternate_stack && here - (uintptr_t)alternate_stack < ALTERNATE_SIZE;
    if (!is_on_alternate && number == SIGUSR1)
        use_much_stack();
    seen_by_handler = spin(mix(mix(number, is_on_alternate), signal_state()), 10000);
}

static void look_around_and_jump(int number)
{
    look_around(number);
    siglongjmp(landing, 1);
}

static void jump(int)
{
    {
        TIMED("jumping handler");
    }
    siglongjmp(landing, 1);
}

static void on_alarm(int)
{
    TIMED("alarm");
    spin(0, 2000);
}

void handle(int number, void (*handler)(int), int flags)
{
    struct sigaction action = {};
    action.sa_handler = handler;
    action.sa_flags = flags | SA_RESTART;
    CHECK(sigaction(number, &action, nullptr) == 0);
}

void install_handlers(Dice &dice)
{
    handle(SIGUSR1, look_around, dice.below(2) ? SA_ONSTACK : 0);
    handle(SIGUSR2, look_around_and_jump, dice.below(2) ? SA_ONSTACK : 0);
    handle(SIGRTMIN, jump, dice.below(2) ? SA_ONSTACK : 0);
    handle(SIGALRM, on_alarm, dice.below(2) ? SA_ONSTACK : 0);
    handle(SIGSEGV, look_around_and_jump, SA_ONSTACK);
}

void set_alarms(long microseconds)
{
    itimerval period = {{0, microseconds}, {0, microseconds}};
    setitimer(ITIMER_REAL, &period, nullptr);
}

timer_t signal_this_thread_in(int number, long microseconds)
{
    timer_t timer;
    sigevent event = {};
    event.sigev_notify = SIGEV_THREAD_ID;
    event.sigev_signo = number;
    event._sigev_un._tid = gettid();
    itimerspec once = {{}, {0, 1000 * microseconds}};
    CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    CHECK(timer_settime(timer, 0, &once, nullptr) == 0);
    return timer;
}

uint64_t raise_signal(Dice &dice)
{
    TIMED("raise");
    AlternateStack stack(dice.below(2));
    uint64_t digest = 0;
    for (int i = 0; i < 8; i++) {
        raise(SIGUSR1);
        digest = mix(digest, seen_by_handler);
    }
    return digest;
}

uint64_t jump_from_fault(Dice &dice)
{
    TIMED("fault");
    AlternateStack stack(dice.below(2));
    volatile uint64_t digest = 0;
    for (volatile int i = 0; i < 8; i++) {
        if (!sigsetjmp(landing, true))
            CHECK(i % 2 ? raise(SIGUSR2) : *(volatile int *)(uintptr_t)(8 + i * 4));
        digest = mix(digest, seen_by_handler);
    }
    return digest;
}

// In the linked form the jump often starts in the middle of a timer's start or stop.
uint64_t jump_at_any_moment(Dice &dice)
{
    TIMED("interrupted");
    AlternateStack stack(dice.below(2));
#ifdef PROFILING_ON
    tarry_timer *outer = tarry_current_timer();
#endif
    sigset_t just_it;
    sigemptyset(&just_it);
    sigaddset(&just_it, SIGRTMIN);
    pthread_sigmask(SIG_BLOCK, &just_it, nullptr);
    timer_t timer = signal_this_thread_in(SIGRTMIN, 100 + dice.below(500));
    if (!sigsetjmp(landing, true)) {
        pthread_sigmask(SIG_UNBLOCK, &just_it, nullptr);
        for (volatile uint64_t value = 0;;) {
            TIMED("left by a jump");
            value = spin(value, 10);
        }
    }
    pthread_sigmask(SIG_UNBLOCK, &just_it, nullptr);
    timer_delete(timer);
#ifdef PROFILING_ON
    while (tarry_current_timer() != outer)
        tarry_timer_stop(tarry_current_timer());
#endif
    return signal_state();
}

__attribute__((noinline)) static unsigned descend(unsigned depth)
{
    volatile unsigned room[64] = {depth};
    return room[0] == ~0U ? 0 : descend(depth + 1) + room[1];
}

static void *overflow_and_recover(void *)
{
    TIMED("overflow");
    AlternateStack stack(true);
    if (!sigsetjmp(landing, true))
        descend(0);
    return (void *)spin(seen_by_handler, 100000);
}

uint64_t overflow_stack(Dice &dice)
{
    Undisturbed undisturbed;
    return join_thread(start_thread(overflow_and_recover, nullptr, 256 * KIB + dice.below(16) * 4 * KIB));
}
