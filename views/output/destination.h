/* Where -o OUT leads. A file is written as a draft, so a failure leaves what was there before.
 * Devices, pipes and links are written through. */
#ifndef TARRY_VIEWS_OUTPUT_DESTINATION_H
#define TARRY_VIEWS_OUTPUT_DESTINATION_H

#include "base/draft.h"

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

struct destination {
    FILE *file;
    const char *path;
    struct draft draft; /* has no stream where the path is written through */
};

/* NULL or "-" is stdout. `path` outlives the destination. */
bool destination_open(struct destination *destination, const char *path, GError **error);
/* Keeps what was written only if it is `whole`, and returns whether it was kept. If not `whole`,
 * it leaves `error` alone. */
bool destination_close(struct destination *destination, bool whole, GError **error);

#endif
