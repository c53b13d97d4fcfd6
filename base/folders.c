#include "base/folders.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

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

bool make_absolute(char *result, size_t size, const char *path, const char *base)
{
    bool is_base = strcmp(path, ".") == 0, is_below = *path != '/' && !is_base;
    return (size_t)snprintf(result, size, "%s%s%s", *path == '/' ? "" : base, is_below ? "/" : "",
                            is_base ? "" : path) < size;
}

bool folders_differ(const char *a, const char *b)
{
    struct stat left, right;
    return strcmp(a, b) != 0 && (stat(a, &left) != 0 || stat(b, &right) != 0 || left.st_dev != right.st_dev ||
                                 left.st_ino != right.st_ino);
}

void folder_each_name(int folder, void (*visit)(const char *name, void *data), void *data)
{
    _Alignas(struct dirent64) char entries[2048];
    lseek(folder, 0, SEEK_SET);
    for (long size; (size = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;)
        for (const struct dirent64 *entry = (void *)entries; (const char *)entry < entries + size;
             entry = (const void *)((const char *)entry + entry->d_reclen))
            if (entry->d_name[0] != '.')
                visit(entry->d_name, data);
}
