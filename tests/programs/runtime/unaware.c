/* Programs that know nothing of Tarry, and do what a profiler's threads, stacks and system calls would upset.
 */
#define _GNU_SOURCE
#include "../cases.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/single_threaded.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <ucontext.h>

static char **arguments;
static volatile double sink;

static long microseconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* Each is a function of its own in the profile. The CPU clock is asked seldom: on a busy host that call
 * yields the core between the kernel's ticks, and samples come only at those. */
#define BURNER(name)                                                                                        \
    __attribute__((noinline, noipa)) static void name(long milliseconds)                                    \
    {                                                                                                       \
        long end = microseconds(CLOCK_THREAD_CPUTIME_ID) + 1000 * milliseconds;                             \
        for (long left; (left = end - microseconds(CLOCK_THREAD_CPUTIME_ID)) > 0;)                          \
            for (long until = microseconds(CLOCK_MONOTONIC) + left; microseconds(CLOCK_MONOTONIC) < until;) \
                for (int i = 0; i < 100000; i++)                                                            \
                    sink += i;                                                                              \
    }
BURNER(solve)
BURNER(assist)

static void run_thread(void *(*body)(void *))
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, body, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

static int count_names(const char *folder)
{
    struct dirent **names;
    return scandir(folder, &names, NULL, NULL) - 2;
}

CASE(works)
{
    solve(100);
}

CASE(assists)
{
    assist(100);
}

CASE(is_alone)
{
    int descriptors = count_names("/proc/self/fd");
    sigset_t child, pending;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child, NULL);
    solve(50);
    sigpending(&pending);
    CHECK(count_names("/proc/self/task") == 1 && __libc_single_threaded);
    CHECK(wait(NULL) < 0 && errno == ECHILD && !sigismember(&pending, SIGCHLD));
    printf("%d descriptors\n", descriptors);
}

CASE(locks_its_memory)
{
    CHECK(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){8 << 20, 8 << 20}) == 0);
    CHECK(getuid() != 0 || setuid(65534) == 0);
    CHECK(mlockall(MCL_CURRENT) == 0);
}

/* Stacks. */

static void *guarded(size_t size)
{
    char *memory = mmap(NULL, 65536 + size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(mprotect(memory + 65536, size, PROT_READ | PROT_WRITE) == 0);
    return memory + 65536;
}

static void fill_fibre(void)
{
    volatile char scratch[15 * 1024];
    scratch[0] = 0;
    solve(100);
    CHECK(scratch[0] == 0);
}

static void *run_fibre(void *unused)
{
    ucontext_t caller, fibre;
    solve(1); /* the loader binds functions on a larger stack */
    getcontext(&fibre);
    fibre.uc_stack = (stack_t){.ss_sp = guarded(16384), .ss_size = 16384};
    fibre.uc_link = &caller;
    makecontext(&fibre, fill_fibre, 0);
    swapcontext(&caller, &fibre);
    return unused;
}

CASE(fibres)
{
    run_fibre(NULL);
    run_thread(run_fibre);
}

static sigjmp_buf way_out;
static volatile int nesting;

static void need_a_mebibyte(int signal_number)
{
    volatile char buffer[1 << 20];
    for (int i = sizeof buffer - 1; i >= 0; i -= 512)
        buffer[i] = (char)signal_number;
    solve(20);
    if (nesting++ < 3)
        raise(signal_number);
    CHECK(buffer[511] == signal_number);
    if (signal_number == SIGUSR2)
        siglongjmp(way_out, 1);
}

static void *take_signals(void *unused)
{
    for (int round = 0; round < 2; round++) {
        nesting = 0;
        raise(SIGUSR1);
        if (!sigsetjmp(way_out, 1))
            raise(SIGUSR2);
    }
    return run_fibre(unused);
}

CASE(handlers_without_an_alternate_stack)
{
    struct sigaction action = {.sa_handler = need_a_mebibyte, .sa_flags = SA_ONSTACK | SA_NODEFER};
    sigaction(SIGUSR1, &action, NULL);
    sigaction(SIGUSR2, &action, NULL);
    take_signals(NULL);
    sigaltstack(&(stack_t){.ss_sp = guarded(65536), .ss_size = 65536}, NULL);
    run_thread(take_signals);
}

static _Thread_local stack_t adopted;

static void check_stack(int signal_number)
{
    CHECK((size_t)((char *)&signal_number - (char *)adopted.ss_sp) < adopted.ss_size);
}

/* As in Go's runtime, which makes its own system calls. */
static long bare_sigaltstack(const stack_t *stack, stack_t *old)
{
    long (*call)(long, ...) = dlsym(dlopen("libc.so.6", RTLD_LAZY | RTLD_NOLOAD), "syscall");
    return call(SYS_sigaltstack, stack, old);
}

static void *adopt_stack(void *unused)
{
    bare_sigaltstack(NULL, &adopted);
    if (adopted.ss_flags & SS_DISABLE) {
        adopted = (stack_t){.ss_sp = guarded(32768), .ss_size = 32768};
        bare_sigaltstack(&adopted, NULL);
    }
    solve(50);
    raise(SIGURG);
    raise(SIGUSR1);
    return unused;
}

CASE(adopts_the_alternate_stack_like_go)
{
    struct sigaction action = {.sa_handler = check_stack, .sa_flags = SA_ONSTACK | SA_RESTART};
    sigfillset(&action.sa_mask);
    sigaction(SIGURG, &action, NULL);
    sigaction(SIGUSR1, &action, NULL);
    adopt_stack(NULL);
    run_thread(adopt_stack);
}

static stack_t alternate;

/* Leaves less room than a signal's frame takes. */
static void fill_alternate_stack(int signal_number)
{
    volatile char scratch[(char *)__builtin_frame_address(0) - (char *)alternate.ss_sp - 512];
    scratch[0] = (char)signal_number;
    solve(100);
    CHECK(scratch[0] == signal_number);
}

CASE(full_alternate_stack)
{
    stack_t seen;
    solve(1);
    CHECK(sigaltstack(NULL, &seen) == 0 && seen.ss_flags == SS_DISABLE);
    alternate = (stack_t){.ss_sp = guarded(16384), .ss_size = 16384};
    sigaltstack(&alternate, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = fill_alternate_stack, .sa_flags = SA_ONSTACK}, NULL);
    raise(SIGUSR1);
    solve(100);
    CHECK(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, &seen) == 0 && seen.ss_sp == alternate.ss_sp);
    run_fibre(NULL);
}

static void *sleep_on(void *unused)
{
    for (;;)
        pause();
    return unused;
}

CASE(cancels_threads)
{
    for (int i = 0; i < 2; i++) {
        pthread_t thread;
        void *result;
        CHECK(pthread_create(&thread, NULL, sleep_on, NULL) == 0);
        sleep_ms(20);
        CHECK(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0 &&
              result == PTHREAD_CANCELED);
    }
    solve(100);
}

/* Seccomp. */

static void permit_only(const int *calls, int count)
{
    struct sock_filter rules[32] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr))};
    for (int i = 0; i < count; i++)
        rules[1 + i] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, calls[i], count - i, 0);
    rules[count + 1] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS);
    rules[count + 2] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &(struct sock_fprog){count + 3, rules}) == 0);
}

CASE(forbids_nearly_all)
{
    solve(100);
    permit_only((int[]){SYS_exit_group, SYS_clock_gettime}, 2);
    assist(100);
    exit(5);
}

CASE(permits_signals)
{
    permit_only((int[]){SYS_exit_group, SYS_clock_gettime, SYS_rt_sigreturn}, 3);
    solve(100);
    exit(5);
}

CASE(strict_mode)
{
    solve(100);
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) == 0);
    for (int i = 0; i < 50000000; i++)
        sink += i;
    syscall(SYS_exit, 5);
}

CASE(confines_its_successor)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_socket, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    solve(100);
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
          prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, rules}) == 0);
    int status;
    if (fork() == 0)
        execl(arguments[0], arguments[0], "assists", (char *)NULL);
    CHECK(wait(&status) > 0 && status == 0);
    exit(5);
}

/* Children and endings. */

CASE(forks_workers)
{
    for (int i = 0; i < 52; i++) {
        if (fork() == 0) {
            assist(i < 2 ? 100 : 0);
            _exit(0);
        }
        wait(NULL);
    }
}

CASE(drives_a_solver)
{
    char command[4096];
    snprintf(command, sizeof command, "mkdir case && cd case && '%s' works && cd .. && rmdir case",
             arguments[0]);
    CHECK(system(command) == 0);
}

CASE(becomes_another)
{
    execl("/no/such/program", "program", (char *)NULL);
    solve(100);
    execl(arguments[0], arguments[0], arguments[2], (char *)NULL);
}

/* As Go does, past libc. */
CASE(prepares_and_becomes_another)
{
    if (fork() == 0)
        execl(arguments[0], arguments[0], "assists", NULL);
    wait(NULL);
    execl(arguments[0], arguments[0], arguments[2], NULL);
}

CASE(leaves_a_child_behind)
{
    bool is_child = fork() == 0;
    solve(is_child ? 100 : 0);
    exit(is_child ? 7 : 0);
}

CASE(leaves_by_the_bare_call)
{
    solve(100);
#if defined(__x86_64__)
    __asm__ volatile("syscall" : : "a"(SYS_exit_group), "D"(6));
#else
    syscall(SYS_exit_group, 6);
#endif
}

static void *leave_too(void *barrier)
{
    pthread_barrier_wait(barrier);
    _exit(0);
}

CASE(ends_on_many_threads_at_once)
{
    pthread_barrier_t barrier;
    pthread_t thread;
    pthread_barrier_init(&barrier, NULL, 9);
    for (int i = 0; i < 8; i++)
        pthread_create(&thread, NULL, leave_too, &barrier);
    leave_too(&barrier);
}

static void checkpoint(int signal_number)
{
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

CASE(is_warned)
{
    int signal_number = strcmp(arguments[2], "USR1") == 0 ? SIGUSR1 : SIGUSR2;
    if (arguments[3])
        signal(signal_number, checkpoint);
    raise(signal_number);
}

/* Works, says so, and waits for a line or the end of its input. */
CASE(waits)
{
    solve(100);
    puts("waiting");
    fflush(stdout);
    if (getchar() == 'a')
        abort();
    assist(100);
}

/* A wild pointer, in all that it shares with others. */
CASE(scribbles)
{
    char line[512];
    unsigned seed = (unsigned)strtoul(arguments[2], NULL, 10);
    FILE *maps = fopen("/proc/self/maps", "r");
    for (unsigned long start, end; fgets(line, sizeof line, maps);) {
        char *rest;
        start = strtoul(line, &rest, 16);
        end = strtoul(rest + 1, NULL, 16);
        for (int i = 0; strstr(line, ".image") && i < (seed % 2 ? 20 : 2000); i++)
            ((char *)start)[(unsigned)rand_r(&seed) % (end - start < 12288 ? end - start : 12288)] =
                (char)rand_r(&seed);
    }
    raise(SIGKILL);
}

int main(int argc, char **argv)
{
    arguments = argv;
    return run_case(argc, argv);
}
