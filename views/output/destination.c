#include "views/output/destination.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Takes 0 or an errno. */
static bool check_write(int cause, const char *path, GError **error)
{
    if (cause)
        g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(cause), "cannot write %s: %s", path,
                    g_strerror(cause));
    return !cause;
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
        return destination->file || check_write(errno, path, error);
    }
    if (exists && access(path, W_OK) != 0)
        return check_write(errno, path, error);
    int cause = draft_open_stream(&destination->draft, path, exists ? old.st_mode & 0777 : 0666);
    destination->file = destination->draft.stream;
    return check_write(cause, path, error);
}

static int finish_writing_through(FILE *file)
{
    bool written = !ferror(file);
    written &= (file == stdout ? fflush(file) : fclose(file)) == 0;
    return written ? 0 : errno ? errno : EIO;
}

bool destination_close(struct destination *destination, bool whole, GError **error)
{
    int cause = destination->draft.stream ? draft_finish(&destination->draft, whole ? 0 : ECANCELED)
                                          : finish_writing_through(destination->file);
    return whole && check_write(cause, destination->path, error);
}
