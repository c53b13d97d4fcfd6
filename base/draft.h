/* A file that appears whole or not at all: it is written beside its place, and then renamed. So a
 * failure leaves what was there, and a link in that place is replaced, never written through.
 * Calls that can fail return 0 or an errno. */
#ifndef TARRY_BASE_DRAFT_H
#define TARRY_BASE_DRAFT_H

#include "base/macros.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

struct draft {
    int file;
    FILE *stream; /* only from draft_open_stream */
    const char *target;
    char path[PATH_MAX];
};

/* The target's folder is there, and `target` outlives the draft. The umask applies to `mode`. */
int draft_open(struct draft *draft, const char *target, mode_t mode);
int draft_open_stream(struct draft *draft, const char *target, mode_t mode);
/* draft_open_stream for Tarry's own files, whose folders are created if need be. */
int draft_begin(struct draft *draft, const char *target) TARRY_PRIVATE(draft_begin);
/* Closes the file and puts it in place, unless `error` or an earlier write says that it is not whole. */
int draft_finish(struct draft *draft, int error) TARRY_PRIVATE(draft_finish);
/* All three steps. */
int draft_write_file(const char *target, const void *bytes, size_t size);

#endif
