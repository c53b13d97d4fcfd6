/* The images of processes that lie in host files. Private to the reader. */
#ifndef TARRY_READER_RUNS_ENTRIES_H
#define TARRY_READER_RUNS_ENTRIES_H

#include "format/host_file.h"
#include "reader/runs/source.h"

/* Where a process's entry lies now: a keeper may have replaced the file since the survey. */
const char *entry_find(struct source *source, const struct run_file *file, struct host_listed *found);
/* Of the entry that this source found last. */
const char *entry_load(const struct source *source, const struct host_listed *found, struct buffer *image);

#endif
