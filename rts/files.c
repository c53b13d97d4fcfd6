#include "rts/files.h"

#include "base/folders.h"
#include "rts/syscall.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

static char start_folder[PATH_MAX];

void rts_note_start_folder(void)
{
    if (!getcwd(start_folder, sizeof start_folder))
        strcpy(start_folder, ".");
}

const char *rts_start_folder(void)
{
    return start_folder;
}

bool rts_absolute_path(char *result, size_t size, const char *path)
{
    return make_absolute(result, size, path, start_folder);
}

size_t rts_read_text(const char *path, char *text, size_t size)
{
    long file = rts_syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    long length = file < 0 ? 0 : rts_syscall(SYS_read, file, text, size - 1);
    if (file >= 0)
        rts_syscall(SYS_close, file);
    text[length < 0 ? 0 : length] = '\0';
    return length < 0 ? 0 : (size_t)length;
}
