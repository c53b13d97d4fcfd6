#include "format/data_folder.h"

#include "base/folders.h"
#include "format/image.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool data_folder(char path[PATH_MAX], const char *folder)
{
    struct stat status;
    if (snprintf(path, PATH_MAX, "%s/" IMAGE_FOLDER, folder) >= PATH_MAX)
        return false;
    if (lstat(path, &status) == 0 &&
        (!S_ISDIR(status.st_mode) || faccessat(AT_FDCWD, path, W_OK | X_OK, AT_EACCESS) != 0))
        *strrchr(path, '/') = '\0';
    return true;
}

/* Another user may have been quicker to create the folder. */
int data_path(char path[PATH_MAX], const char *folder, const char *stem, const char *suffix)
{
    int error = snprintf(path, PATH_MAX, "%s/" IMAGE_FOLDER "/", folder) < PATH_MAX ? make_folders_for(path)
                                                                                    : ENAMETOOLONG;
    if (error || !data_folder(path, folder))
        return error ? error : ENAMETOOLONG;
    size_t length = strlen(path);
    return (size_t)snprintf(path + length, PATH_MAX - length, "/%s%s", stem, suffix) < PATH_MAX - length
               ? 0
               : ENAMETOOLONG;
}
