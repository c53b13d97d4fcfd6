#include "base/folders.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

/* Tries the deepest folder first, since in a large job all but one rank find it there. */
static int make_parent(char *path)
{
    char *slash = strrchr(path, '/');
    if (!slash || slash == path)
        return 0;
    *slash = '\0';
    int error = mkdir(path, 0777) == 0 ? 0 : errno;
    if (error == ENOENT && (error = make_parent(path)) == 0)
        error = mkdir(path, 0777) == 0 ? 0 : errno;
    *slash = '/';
    return error == EEXIST ? 0 : error;
}

int make_folders_for(const char *path)
{
    char copy[PATH_MAX];
    return memccpy(copy, path, '\0', sizeof copy) ? make_parent(copy) : ENAMETOOLONG;
}
