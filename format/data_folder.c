#include "format/data_folder.h"

#include "base/folders.h"
#include "format/image.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_usable(const char *folder)
{
    struct stat status;
    return lstat(folder, &status) == 0 && S_ISDIR(status.st_mode) &&
           faccessat(AT_FDCWD, folder, W_OK | X_OK, AT_EACCESS) == 0;
}

int data_path(char path[PATH_MAX], const char *folder, const char *stem, const char *suffix)
{
    if (snprintf(path, PATH_MAX, "%s/" IMAGE_FOLDER "/%s%s", folder, stem, suffix) >= PATH_MAX)
        return ENAMETOOLONG;
    int error = make_folders_for(path);
    char *slash = strrchr(path, '/');
    *slash = '\0';
    bool is_in_data = !error && is_usable(path);
    *slash = '/';
    if (!is_in_data)
        snprintf(path, PATH_MAX, "%s/%s%s", folder, stem, suffix);
    return error;
}
