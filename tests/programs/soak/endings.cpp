// A status of 0 always comes from exit, and never from _exit.
#include "soak.h"

#include <inttypes.h>
#include <sys/syscall.h>

static int status;

static void say_goodbye()
{
    TIMED("exit handler");
    CHECK(write(STDOUT_FILENO, "goodbye\n", 8) == 8);
}

static void exit_now(int)
{
    TIMED("exiting handler");
    exit(status);
}

static void quit_now(int)
{
    _exit(1 + status);
}

static void die_of(int number)
{
    signal(number, SIG_DFL);
    raise(number);
}

static void *exit_on_thread(void *)
{
    exit(status);
}

static void *quit_on_thread(void *)
{
    _exit(1 + status);
}

static void *outlive_main(void *main_thread)
{
    TIMED("last thread");
    join_thread((pthread_t)main_thread);
    return (void *)spin(0, 200000);
}

// The signal is likely to find the thread in malloc, or in a timer.
[[noreturn]] static void work_until_signal(Dice &dice, int number, void (*handler)(int))
{
    handle(number, handler, dice.below(2) ? SA_ONSTACK : 0);
    signal_this_thread_in(number, 100 + dice.below(3000));
    for (;;)
        allocate(dice);
}

static void start_anew(Dice &dice)
{
    char seed[24];
    snprintf(seed, sizeof seed, "%" PRIu64, dice.next());
    set_alarms(0);
    signal(SIGALRM, SIG_IGN);
    execl(program_path, program_path, plugin_path, seed, nullptr);
}

int end_somehow(Dice &dice)
{
    status = dice.below(2) ? 0 : dice.below(60);
    atexit(say_goodbye);
    if (!dice.below(16)) {
        start_thread(outlive_main, (void *)pthread_self());
        pthread_exit(nullptr);
    }
    for (unsigned count = dice.below(3); count; count--)
        start_endless_thread(dice);
    compute(dice);
    switch (dice.below(14)) {
    case 0:
        join_thread(start_thread(exit_on_thread, nullptr));
        break;
    case 1:
        for (unsigned count = dice.below(3); count; count--)
            start_thread(quit_on_thread, nullptr);
        _exit(1 + status);
    case 2:
        syscall(SYS_exit_group, 1 + status);
        break;
    case 3:
    case 4:
        work_until_signal(dice, SIGTERM, exit_now);
    case 5:
        work_until_signal(dice, SIGINT, quit_now);
    case 6:
        work_until_signal(dice, SIGHUP, die_of);
    case 7:
        work_until_signal(dice, SIGTERM, SIG_DFL);
    case 8:
        signal(SIGSEGV, SIG_DFL);
        return *(volatile int *)(uintptr_t)(8 + status * 4);
    case 9:
        abort();
    case 10:
        raise(SIGKILL);
        break;
    case 11:
        start_anew(dice);
        CHECK(!"exec failed");
    }
    return status;
}
