/* Any number of calls in a bounded number of slices. Calls stay exact while there is room; then
 * short neighbours merge, over ever longer stretches of time. Times are nanoseconds. */
#ifndef TARRY_VIEWS_HTML_SLICES_H
#define TARRY_VIEWS_HTML_SLICES_H

#include <glib.h>
#include <stdint.h>

struct slice {
    int64_t start, end;
    int64_t busy; /* the time of its calls */
    uint64_t calls;
    uint32_t timer; /* of one of them, drawn by its time: so timers keep their shares of a picture */
};

struct slices {
    GPtrArray *rows; /* arrays of struct slice */
    size_t count, most;
    int64_t resolution; /* calls shorter than this merge; 0 while none do */
    uint64_t random;
};

struct slices slices_make(size_t most);
/* A row of calls that follow each other. It belongs to `slices`; there are far fewer than `most`. */
GArray *slices_new_row(struct slices *slices);
void slices_add(struct slices *slices, GArray *row, uint32_t timer, int64_t start, int64_t end);
void slices_clear(struct slices *slices);

#endif
