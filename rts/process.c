#include "rts/process.h"

#include "base/launchers.h"
#include "base/ranges.h"
#include "base/text.h"
#include "rts/clock.h"
#include "rts/files.h"
#include "rts/warnings.h"

#include <limits.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char executable[PATH_MAX];

void rts_process_load(void)
{
    static bool loaded;
    if (loaded)
        return;
    loaded = true;
    RTS_KEEP_ERRNO;
    rts_clock_start();
    rts_note_start_folder();
    rts_note_stderr();
    if (readlink("/proc/self/exe", executable, sizeof executable - 1) < 0)
        executable[0] = '\0';
}

const char *rts_executable(void)
{
    return executable;
}

static bool is_system_program(void)
{
    static const char *const folders[] = {"/bin/",      "/sbin/",    "/usr/bin/",
                                          "/usr/sbin/", "/usr/lib/", "/usr/libexec/"};
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        if (starts_with(executable, folders[i]))
            return true;
    return false;
}

enum process_role rts_process_role(void)
{
    /* These only start other programs. */
    static const char starters[] =
        "sh bash dash zsh ksh csh tcsh fish busybox env nice nohup time timeout stdbuf setsid taskset "
        "numactl hwloc-bind likwid-pin unshare xargs make gmake ssh sudo gdb tarry tarry-view tau_exec";
    /* These are the same wherever they are installed. */
    static const char utilities[] =
        "mkdir rm cp mv ln cat ls echo date hostname sleep grep sed awk gawk cut tr sort "
        "head tail tee touch dirname basename readlink uname wc find tar coreutils pprof";
    const char *name = basename(executable);
    if (is_listed(name, starters) || is_launcher(name) || is_launcher_daemon(name))
        return ROLE_TOOL;
    const char *launched = getenv(LAUNCH_PID_VARIABLE);
    if (launched && strtol(launched, NULL, 10) == getpid())
        return ROLE_SUBJECT;
    if (is_listed(name, utilities))
        return ROLE_TOOL;
    return launched && !is_system_program() ? ROLE_SUBJECT : ROLE_BYSTANDER;
}

static uint64_t status_field(const char *status, const char *label)
{
    const char *line = strstr(status, label);
    return line ? strtoull(line + strlen(label), NULL, 10) : 0;
}

struct process_status rts_process_status(void)
{
    char status[4096];
    rts_read_text("/proc/self/status", status, sizeof status);
    bool main_has_ended = strstr(status, "\nState:\tZ") != NULL;
    return (struct process_status){status_field(status, "\nVmRSS:"), status_field(status, "\nVmHWM:"),
                                   (unsigned)status_field(status, "\nThreads:") - main_has_ended,
                                   main_has_ended};
}

uint64_t rts_time_awake(void)
{
    char statistics[96], *rest;
    if (!rts_read_text("/proc/self/schedstat", statistics, sizeof statistics))
        return 0;
    uint64_t running = strtoull(statistics, &rest, 10);
    return running + strtoull(rest, NULL, 10);
}

void rts_thread_cpus(pid_t thread, char list[RTS_LIST_SIZE])
{
    RTS_LOCKED;
    static unsigned long bits[RTS_MAX_CPUS / LONG_WIDTH], last_bits[RTS_MAX_CPUS / LONG_WIDTH];
    static char last_list[RTS_LIST_SIZE];
    bool known = sched_getaffinity(thread, sizeof bits, (cpu_set_t *)bits) == 0;
    if (known && memcmp(bits, last_bits, sizeof bits) != 0) { /* most threads have the same */
        memcpy(last_bits, bits, sizeof bits);
        range_list_of_bits(last_list, sizeof last_list, bits, RTS_MAX_CPUS);
    }
    strcpy(list, known ? last_list : "");
}
