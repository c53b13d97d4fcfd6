/* I/O by file, summed over ranks and threads. */
#ifndef TARRY_ANALYSES_FILES_H
#define TARRY_ANALYSES_FILES_H

#include "reader/model/model.h"

struct file_use {
    const char *path;
    uint64_t reads, writes, other_calls, bytes_read, bytes_written;
    double time, read_time, write_time; /* microseconds */
};

/* An array of struct file_use, the most time first. */
GArray *files_list(const struct model *model);

#endif
