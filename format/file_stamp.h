/* What stands for the build id of a module that has none: its file's size and time of change. */
#ifndef TARRY_FORMAT_FILE_STAMP_H
#define TARRY_FORMAT_FILE_STAMP_H

#include <stdio.h>
#include <sys/stat.h>

#define FILE_STAMP_MARK "file:"
#define FILE_STAMP_REPLACED FILE_STAMP_MARK "replaced" /* matches no file */

enum { FILE_STAMP_SIZE = 80 };

static inline void file_stamp(char stamp[FILE_STAMP_SIZE], const struct stat *status)
{
    snprintf(stamp, FILE_STAMP_SIZE, FILE_STAMP_MARK "%lld:%lld.%09ld", (long long)status->st_size,
             (long long)status->st_mtim.tv_sec, status->st_mtim.tv_nsec);
}

#endif
