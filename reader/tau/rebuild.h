/* Turns what TAU's files say about a process into a struct profile. Private to the reader. */
#ifndef TARRY_READER_TAU_REBUILD_H
#define TARRY_READER_TAU_REBUILD_H

#include "reader/tau/sheet.h"

/* One for each thread that reads. It remembers the names that it has met. */
struct rebuilder;

struct rebuilder *rebuilder_new(void);
void rebuilder_free(struct rebuilder *rebuilder);

/* `sheets` are by thread, then by metric, and each thread's have the same rows. The profile refers to
 * them. Returns a fault. */
const char *rebuild_profile(struct rebuilder *rebuilder, struct profile *profile, const struct run_file *file,
                            const struct sheet *sheets, uint32_t thread_count, uint32_t metric_count);

/* For rebuild.c: the tree of a thread. */

struct path_row {
    const struct sheet_row *row;
    uint32_t flat;   /* the detached node of its last timer */
    uint32_t parent; /* set by paths_link */
};

enum { PATH_UNDER_ROOT = UINT32_MAX - 1, PATH_UNPLACED = UINT32_MAX };

/* TAU keeps only the last few names of a path. A path hangs under another if no third could be its
 * caller. `rows` holds the paths, and the flat row of each timer that no path ends in.
 * Sets each `parent` to an index in `rows`, or to one of the two values above, and gives in `order`
 * those that are placed, parents first. Returns their number. */
uint32_t paths_link(struct path_row *rows, uint32_t count, uint32_t *order);

#endif
