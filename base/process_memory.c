#include "base/process_memory.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static void read_field(uint64_t *value, const char *status, const char *label)
{
    const char *line = strstr(status, label);
    if (line && strchr(line + 1, '\n'))
        *value = strtoull(line + strlen(label), NULL, 10);
}

/* The file has no fixed size, as it lists the user's groups. So windows that overlap move over it. */
struct process_memory process_memory(pid_t pid)
{
    enum { OVERLAP = 64 };
    struct process_memory memory = {0};
    char text[2048];
    snprintf(text, sizeof text, pid ? "/proc/%d/status" : "/proc/thread-self/status", pid);
    long file = syscall(SYS_openat, AT_FDCWD, text, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return memory;
    for (long kept = 0, size;
         !memory.now_kib && (size = syscall(SYS_read, file, text + kept, sizeof text - 1 - kept)) > 0;) {
        size += kept;
        text[size] = '\0';
        read_field(&memory.peak_kib, text, "\nVmHWM:");
        read_field(&memory.now_kib, text, "\nVmRSS:");
        kept = size < OVERLAP ? size : OVERLAP;
        memmove(text, text + size - kept, (size_t)kept);
    }
    syscall(SYS_close, file);
    return memory;
}
