#include "keeper/deaths.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* These are newer than many systems' headers. */
#ifndef SO_PEERPIDFD
#define SO_PEERPIDFD 77
#endif
#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif

/* The first version of Linux 6.15's struct pidfd_info. */
struct process_info {
    uint64_t mask, cgroup;
    uint32_t ids[11];
    int32_t wait_status;
};
enum { INFO_EXIT = 1 << 3, UNKNOWN = -1 };
#define GET_INFO _IOWR(0xFF, 11, struct process_info)

int deaths_watch(int line, pid_t pid)
{
    int pidfd;
    if (getsockopt(line, SOL_SOCKET, SO_PEERPIDFD, &pidfd, &(socklen_t){sizeof pidfd}) == 0)
        return pidfd;
    return pid ? (int)syscall(SYS_pidfd_open, pid, 0) : -1;
}

bool deaths_can_use_proc(void)
{
    char self[16] = "";
    return readlink("/proc/self", self, sizeof self - 1) > 0 && strtol(self, NULL, 10) == getpid();
}

static int status_once_reaped(int pidfd)
{
    struct process_info info = {.mask = INFO_EXIT};
    return ioctl(pidfd, GET_INFO, &info) == 0 && info.mask & INFO_EXIT ? info.wait_status : UNKNOWN;
}

/* The 52nd field of its stat file. */
static int status_of_zombie(pid_t pid)
{
    enum { FIELDS_AFTER_STATE = 49 };
    char text[1024];
    snprintf(text, sizeof text, "/proc/%d/stat", pid);
    int file = pid && deaths_can_use_proc() ? open(text, O_RDONLY | O_CLOEXEC) : -1;
    ssize_t size = file < 0 ? 0 : read(file, text, sizeof text - 1);
    if (file >= 0)
        close(file);
    text[size < 0 ? 0 : size] = '\0';
    const char *field = strrchr(text, ')');
    field = field && strncmp(field, ") Z", 3) == 0 ? field + 2 : NULL;
    for (int i = 0; i < FIELDS_AFTER_STATE && field; i++)
        field = strchr(field + 1, ' ');
    return field ? (int)strtol(field, NULL, 10) : UNKNOWN;
}

/* Before Linux 6.15 the status is lost once the parent has collected it, which it may do at once. */
struct death deaths_explain(int pidfd, pid_t pid)
{
    struct death death = {keeper_ticks(), IMAGE_VANISHED, 0};
    int status = status_once_reaped(pidfd);
    status = status != UNKNOWN ? status : status_of_zombie(pid);
    status = status != UNKNOWN ? status : status_once_reaped(pidfd);
    if (status != UNKNOWN) {
        death.ending = WIFSIGNALED(status) ? IMAGE_SIGNALLED : IMAGE_QUIT;
        death.status = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
    }
    return death;
}
