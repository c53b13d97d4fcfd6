/* The calling thread's profile at this moment, as TAU's queries and selective dumps see it. */
#ifndef TARRY_ADAPTERS_TAU_VIEW_H
#define TARRY_ADAPTERS_TAU_VIEW_H

#include "format/tau/table.h"
#include "rts/rts.h"

/* Declare one with VIEW; it lasts to the end of the block. If memory ran out it is empty, and
 * `thread` is NULL. */
struct view {
    struct profile profile;
    const struct profile_thread *thread;
    struct tau_table table;
};
#define VIEW(name)                                               \
    RTS_OWN_WORK;                                                \
    struct view name __attribute__((cleanup(view_close))) = {0}; \
    view_open(&(name))

void view_open(struct view *view);
void view_close(struct view *view);

/* Orders names as strcmp does, but without regard to trailing blanks. */
int view_compare_names(const char *left, const char *right);

/* Whether the row is that of a timer with this name, whatever its type. */
bool view_is_named(const struct tau_row *row, const char *name);

#endif
