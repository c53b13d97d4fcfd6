/* Packs a run into one file; reader/archive/archive.h has the format. */
#ifndef TARRY_VIEWS_EXPORT_ARCHIVE_WRITE_H
#define TARRY_VIEWS_EXPORT_ARCHIVE_WRITE_H

#include "reader/runs/run.h"

#include <stdio.h>

/* In a team, each member compresses its share, and only the leader needs `file`. The bytes do not
 * depend on the number of members or cores. */
bool archive_write(struct run *run, bool with_traces, FILE *file, GError **error);

#endif
