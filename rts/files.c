#include "rts/files.h"

#include "base/folders.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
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
    if (strcmp(path, ".") == 0)
        return (size_t)snprintf(result, size, "%s", start_folder) < size;
    return (size_t)snprintf(result, size, "%s%s%s", *path == '/' ? "" : start_folder, *path == '/' ? "" : "/",
                            path) < size;
}

size_t rts_read_text(const char *path, char *text, size_t size)
{
    rts_own_work++;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? 0 : read(file, text, size - 1);
    if (file >= 0)
        close(file);
    rts_own_work--;
    text[length < 0 ? 0 : length] = '\0';
    return length < 0 ? 0 : (size_t)length;
}

bool rts_lacks_descriptors(void)
{
    RTS_OWN_WORK;
    int file = open("/", O_PATH | O_CLOEXEC);
    if (file >= 0)
        close(file);
    return file < 0 && errno == EMFILE;
}

int rts_create(const char *path, int flags)
{
    int file = open(path, flags | O_CREAT | O_CLOEXEC, 0666);
    if (file < 0 && errno == ENOENT && (errno = make_folders_for(path)) == 0)
        file = open(path, flags | O_CREAT | O_CLOEXEC, 0666);
    return file;
}

int rts_write_all(int file, off_t offset, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = pwrite(file, (const char *)bytes + done, size - done, offset + (off_t)done);
        if (written < 0 && errno != EINTR)
            return errno;
        done += written < 0 ? 0 : (size_t)written;
    }
    return 0;
}

int rts_write_at(const char *path, off_t offset, const void *bytes, size_t size)
{
    RTS_OWN_WORK;
    int file = rts_create(path, O_WRONLY);
    if (file < 0)
        return errno;
    int error = rts_write_all(file, offset, bytes, size);
    return close(file) != 0 && !error ? errno : error;
}
