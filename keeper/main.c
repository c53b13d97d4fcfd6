/* tarry-keeper SPOOL, as the first process of a job starts it; tarry-keeper --flush FOLDER, for readers. */
#include "keeper/keeper.h"
#include "keeper/members.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

struct keeper keeper;

static void on_terminate(int signal_number)
{
    (void)signal_number;
    rounds_hurry(); /* SIGKILL may follow; else the keeper ends with the job */
}

/* Someone has truncated a file of the spool. */
static void on_bus_error(int signal_number, siginfo_t *info, void *context)
{
    (void)context;
    uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    if (info->si_code != BUS_ADRERR ||
        mmap((void *)((uintptr_t)info->si_addr & -page), page, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED)
        _exit(128 + signal_number);
}

/* Batch systems send their warnings to every process of a job. */
static void set_up_signals(void)
{
    sigset_t blocked;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGTERM);
    sigdelset(&blocked, SIGBUS);
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = on_terminate, .sa_flags = SA_RESTART}, NULL);
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO}, NULL);
    signal(SIGCHLD, SIG_IGN);
    sigprocmask(SIG_SETMASK, &blocked, NULL);
}

static void lift_limit(int resource)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) == 0 && limit.rlim_cur < limit.rlim_max)
        setrlimit(resource, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

/* It has all that the first rank had: that rank's core, folder and limits. */
static void leave_the_rank(void)
{
    unsigned long all_cpus[128];
    memset(all_cpus, 0xff, sizeof all_cpus);
    sched_setaffinity(0, sizeof all_cpus, (cpu_set_t *)all_cpus);
    lift_limit(RLIMIT_NOFILE);
    lift_limit(RLIMIT_AS);
    lift_limit(RLIMIT_DATA);
    for (int file = open("/dev/null", O_RDWR); file >= 0 && file < STDERR_FILENO;)
        file = dup(file);
    if (chdir("/") != 0)
        exit(EXIT_FAILURE);
    /* hwloc's own plugins find devices, which takes long. */
    setenv("HWLOC_PLUGINS_PATH", "/nonexistent", true);
}

/* However the keeper dies, the kernel then clears its mark. The list is in private memory. */
static void mark_hub(void)
{
    static struct robust_list_head head;
    static struct robust_list entry = {&head.list};
    head = (struct robust_list_head){{&entry}, (char *)&keeper.hub->keeper - (char *)&entry, NULL};
    syscall(SYS_set_robust_list, &head, sizeof head);
    keeper.predecessor_ticks = keeper.hub->last_seen_ticks;
    keeper.generation = __atomic_add_fetch(&keeper.hub->generation, 1, __ATOMIC_RELAXED);
    __atomic_store_n(&keeper.hub->keeper, (uint32_t)getpid(), __ATOMIC_RELEASE);
}

static int serve(const char *spool)
{
    leave_the_rank();
    keeper.spool = spool;
    keeper.folder = spool_open(spool);
    if (keeper.folder < 0 || !(keeper.hub = hub_open(keeper.folder, &keeper.plan)))
        return EXIT_FAILURE;
    keeper.start = clock_read(keeper.plan.clock_is_counter);
    mark_hub();
    set_up_signals();
    if (!members_start())
        return EXIT_FAILURE;
    rounds_run();
    _exit(EXIT_SUCCESS); /* other threads still run */
}

int main(int argc, char **argv)
{
    keeper.program = *argv[0] == '/' ? argv[0] : realpath("/proc/self/exe", NULL);
    if (argc == 2 && argv[1][0] == '/')
        return serve(argv[1]);
    if (argc != 3 || strcmp(argv[1], "--flush") != 0) {
        fputs("tarry-keeper writes the profiles of a running job. Tarry starts it by itself.\n", stderr);
        return 2;
    }
    recovery_flush(argv[2]);
    return EXIT_SUCCESS;
}
