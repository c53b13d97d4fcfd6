#include "views/output/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool cannot_write(const char *path, GError **error)
{
    int cause = errno;
    g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(cause), "cannot write %s: %s", path,
                g_strerror(cause));
    return false;
}

bool destination_open(struct destination *destination, const char *path, GError **error)
{
    *destination = (struct destination){.file = stdout, .path = "the output"};
    if (!path || strcmp(path, "-") == 0)
        return true;
    destination->path = path;
    struct stat old;
    bool exists = lstat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) {
        destination->file = fopen(path, "we");
        return destination->file || cannot_write(path, error);
    }
    if (exists && access(path, W_OK) != 0)
        return cannot_write(path, error);
    g_autofree char *temporary = g_strconcat(path, ".XXXXXX", NULL);
    int descriptor = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, exists ? old.st_mode & 0777 : 0666);
    destination->file = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (!destination->file)
        return cannot_write(path, error);
    destination->temporary = g_steal_pointer(&temporary);
    return true;
}

bool destination_close(struct destination *destination, bool whole, GError **error)
{
    g_autofree char *temporary = destination->temporary;
    bool written = !ferror(destination->file);
    written &= (destination->file == stdout ? fflush(stdout) : fclose(destination->file)) == 0;
    if (whole && written && (!temporary || rename(temporary, destination->path) == 0))
        return true;
    if (whole)
        cannot_write(destination->path, error);
    if (temporary)
        unlink(temporary);
    return false;
}
