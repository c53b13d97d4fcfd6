/* One line on stderr that shows how far long work has come. It appears only on a terminal, after
 * a second, and is wiped at the end. For one thread. */
#ifndef TARRY_READER_SUPPORT_PROGRESS_H
#define TARRY_READER_SUPPORT_PROGRESS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct progress {
    const char *activity;
    gint64 due;
    int width; /* of what is on the screen */
};

struct progress progress_begin(const char *activity);
void progress_show(struct progress *progress, uint64_t done, uint64_t all);
void progress_end(struct progress *progress);

#endif
