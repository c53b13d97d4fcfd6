#include "rts/mappings.h"

#include "rts/syscall.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A line is "START-END PERMISSIONS OFFSET DEVICE INODE PATH". */
static bool covers(const char *line, uintptr_t address)
{
    char *dash;
    return strtoull(line, &dash, 16) <= address && *dash == '-' && address < strtoull(dash + 1, NULL, 16);
}

static char *find_line(long file, uintptr_t address)
{
    static char text[2 * PATH_MAX]; /* not on a signal handler's stack */
    for (size_t kept = 0;;) {
        long length = rts_syscall(SYS_read, file, text + kept, sizeof text - kept);
        if (length <= 0)
            return NULL;
        char *line = text, *end = text + kept + length;
        for (char *newline; (newline = memchr(line, '\n', (size_t)(end - line))); line = newline + 1) {
            *newline = '\0';
            if (covers(line, address))
                return line;
        }
        kept = (size_t)(end - line);
        memmove(text, line, kept);
    }
}

bool mappings_file_at(uintptr_t address, char *path, size_t size, uint64_t *lost_inode)
{
    static const char mark[] = " (deleted)";
    long file =
        rts_is_confined() ? -1 : rts_syscall(SYS_openat, AT_FDCWD, "/proc/self/maps", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    const char *line = find_line(file, address), *name = line ? strchr(line, '/') : NULL;
    rts_syscall(SYS_close, file);
    if (!name)
        return false;
    size_t length = strlen(name);
    bool is_deleted = length > strlen(mark) && strcmp(name + length - strlen(mark), mark) == 0;
    const char *device = strchr(line, ':');
    *lost_inode = is_deleted && device ? strtoull(device + strcspn(device, " "), NULL, 10) : 0;
    snprintf(path, size, "%.*s", (int)(length - (is_deleted ? strlen(mark) : 0)), name);
    return true;
}
