/* Programs that Tarry must leave as they are. */
#define _GNU_SOURCE
#include "runtime/cases.h"

#include <fcntl.h>
#include <fenv.h>
#include <setjmp.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>

static void distinct_timers(int count)
{
    char name[32];
    for (int i = 0; i < count; i++) {
        snprintf(name, sizeof name, "timer %d", i);
        errno = EDOM;
        calls(name, 1);
        CHECK(errno == EDOM);
    }
}

CASE(work)
{
    distinct_timers(5000);
    puts("done");
    exit(7);
}

CASE(descriptors)
{
    calls("work", 1);
    closefrom(0);
    CHECK(chdir("/") == 0);
    distinct_timers(5000);
    for (double end = microseconds() + 3e5; microseconds() < end;)
        CHECK(open("/dev/null", O_RDONLY) == 0 && close(0) == 0);
}

CASE(own_stderr)
{
    close(STDERR_FILENO);
    CHECK(open("data", O_CREAT | O_WRONLY, 0600) == STDERR_FILENO);
    tarry_stop("never started");
}

CASE(broken_stderr)
{
    char byte;
    CHECK(read(STDIN_FILENO, &byte, 1) == 0); /* by now no one reads stderr */
    tarry_stop("never started");
}

static void nothing(int signal_number)
{
    (void)signal_number;
}

CASE(handlers)
{
    calls("work", 1);
    for (int number = 1; number < 32; number++) {
        struct sigaction action;
        sigset_t mask;
        CHECK(sigaction(number, NULL, &action) == 0 && sigprocmask(SIG_BLOCK, NULL, &mask) == 0);
        printf("%d %d %d\n", number, action.sa_handler == SIG_DFL, sigismember(&mask, number));
    }
    stack_t stack;
    CHECK(sigaltstack(NULL, &stack) == 0 && stack.ss_flags == SS_DISABLE);
    CHECK(signal(SIGSEGV, nothing) == SIG_DFL && signal(SIGSEGV, nothing) == nothing && raise(SIGSEGV) == 0);
    CHECK(sysv_signal(SIGHUP, nothing) == SIG_DFL && sysv_signal(SIGHUP, nothing) == nothing);
    CHECK(raise(SIGHUP) == 0 && signal(SIGHUP, SIG_IGN) == SIG_DFL);
    CHECK(signal(SIGTERM, nothing) == SIG_DFL && signal(SIGTERM, SIG_DFL) == nothing);
    CHECK(signal(SIGTERM, SIG_IGN) == SIG_DFL && raise(SIGTERM) == 0);
}

static volatile sig_atomic_t handled;

static void timed_handler(int signal_number)
{
    char name[] = "handler ?";
    (void)signal_number;
    name[8] = (char)('0' + handled % 40);
    tarry_start("handler");
    calls(name, 1);
    calls("loop", 1);
    tarry_stop("handler");
    handled++;
}

CASE(timers_in_handlers)
{
    long loops = 0;
    calls("first", 1);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = timed_handler}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
    for (; handled < 2000; loops++) {
        tarry_start("outer");
        calls("loop", 1);
        tarry_stop("outer");
    }
    signal(SIGALRM, SIG_IGN);
    printf("%ld %d\n", loops, handled);
}

static char *locked_page;

static void unlock_page(int signal_number, siginfo_t *info, void *context)
{
    (void)context;
    CHECK(signal_number == SIGSEGV && info->si_code == SEGV_ACCERR && info->si_addr == locked_page + 5);
    mprotect(locked_page, 1, PROT_READ | PROT_WRITE);
    handled++;
}

CASE(survived_faults)
{
    calls("work", 1);
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = unlock_page, .sa_flags = SA_SIGINFO}, NULL);
    for (int i = 1; i <= 3; i++) {
        locked_page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        __atomic_store_n(locked_page + 5, 1, __ATOMIC_SEQ_CST);
        CHECK(handled == i);
    }
    calls("work", 1);
}

static sigjmp_buf timed_out;

static void jump_out(int signal_number)
{
    calls("handler", 1);
    siglongjmp(timed_out, signal_number);
}

CASE(jumps_out_of_handlers)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = jump_out}, NULL);
    while (handled++ < 100) {
        tarry_start("attempt");
        if (!sigsetjmp(timed_out, 1))
            for (ualarm(100, 0);;)
                calls("spin", 1);
        tarry_stop("attempt");
    }
    calls("after", 3);
}

static void at_exit_work(void)
{
    calls("atexit", 2);
}

static void thread_destructor(void *unused)
{
    (void)unused;
    calls("thread destructor", 4);
}

static void *with_destructor(void *unused)
{
    static pthread_key_t key;
    calls("thread", 1);
    pthread_key_create(&key, thread_destructor);
    pthread_setspecific(key, &key);
    return unused;
}

static int has_late_timers;

__attribute__((destructor)) static void destructor_work(void)
{
    if (has_late_timers)
        calls("destructor", 3);
}

CASE(late_timers)
{
    atexit(at_exit_work);
    has_late_timers = 1;
    run_thread(with_destructor);
}

static void *outlive_main(void *unused)
{
    sleep_ms(100);
    calls("after main", 2);
    puts("buffered");
    return unused;
}

CASE(main_thread_exits)
{
    pthread_t thread;
    calls("main", 1);
    pthread_create(&thread, NULL, outlive_main, NULL);
    pthread_exit(NULL);
}

static void await_child(void)
{
    int status;
    CHECK(wait(&status) > 0 && status == 0);
}

CASE(child)
{
    calls("child", 5);
}

CASE(children)
{
    char command[4096];
    TARRY_SCOPE("open");
    calls("parent", 10);
    if (fork() == 0) {
        calls("forked", 3);
        return;
    }
    await_child();
    if (fork() == 0) {
        execl(arguments[0], arguments[0], "child", NULL);
        _exit(1);
    }
    await_child();
    snprintf(command, sizeof command, "mkdir made && '%s' child", arguments[0]);
    CHECK(system(command) == 0);
    CHECK(execl("/nonexistent", "none", NULL) == -1 && errno == ENOENT);
    calls("parent", 10);
}

CASE(numbered_children)
{
    TARRY_SCOPE("open");
    calls("parent", 10);
    tarry_event_add(tarry_event_find("event"), 2);
    for (int keep = 0; keep < 2; keep++) {
        if (fork() == 0) {
            sleep_ms(10);
            tarry_fork_child(1 + keep, keep);
            calls("parent", 1);
            tarry_event_add(tarry_event_find("event"), 4);
            return;
        }
    }
    calls("parent", 100);
    await_child();
    await_child();
}

static void *fork_again_and_again(void *unused)
{
    for (int i = 0; i < 20; i++) {
        if (fork() == 0) {
            calls("forked", 1);
            _exit(0);
        }
        await_child();
    }
    return unused;
}

CASE(fork_while_busy)
{
    pthread_t thread;
    calls("first", 1);
    pthread_create(&thread, NULL, fork_again_and_again, NULL);
    distinct_timers(20000);
    pthread_join(thread, NULL);
}

CASE(no_memory)
{
    calls("before", 3);
    CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){1 << 20, 1 << 20}) == 0);
    distinct_timers(50000);
    calls("before", 2);
    CHECK(write(STDOUT_FILENO, "done\n", 5) == 5);
}

CASE(heap_used_up)
{
    calls("before", 3);
    CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){256 << 20, 256 << 20}) == 0);
    static void *volatile kept;
    for (size_t size = 1 << 24; size > 8; size /= 2)
        while ((kept = malloc(size)))
            continue;
}

CASE(no_descriptors)
{
    calls("before", 3);
    use_up_descriptors();
}

CASE(user_signals)
{
    calls("before", 2);
    raise(SIGUSR1);
    while (access("dump.0.0.0", F_OK) != 0)
        sleep_ms(5);
    raise(SIGUSR2);
    calls("off", 1);
    raise(SIGUSR2);
    calls("on", 1);
}

CASE(floating_point_traps)
{
    static const double values[] = {1e300, 1, -1e300, 1e-300, 0, 2e-300, 1};
    const int serious = FE_ALL_EXCEPT & ~FE_INEXACT;
    feenableexcept(serious);
    for (int i = 0; i < 7; i++)
        tarry_event_add(tarry_event_find(i < 3 ? "huge" : "tiny"), values[i]);
    calls("work", 1);
    tarry_dump("dump");
    CHECK(!fetestexcept(serious));
}

static void *all_on_a_small_stack(void *unused)
{
    distinct_timers(2000);
    tarry_stop("never started");
    exit(0);
    return unused;
}

CASE(small_stack)
{
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN);
    CHECK(pthread_create(&thread, &attributes, all_on_a_small_stack, NULL) == 0);
    pthread_join(thread, NULL);
}

static void *cancelled(void *unused)
{
    pthread_cancel(pthread_self());
    distinct_timers(5000);
    tarry_start("open");
    pause();
    return unused;
}

CASE(cancellation)
{
    calls("first", 1);
    run_thread(cancelled);
    calls("last", 1);
}
