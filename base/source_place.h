/* The source position that may end a name, as in "f(int) [{/src/a.c} {12,0}]". Safe in a signal handler. */
#ifndef TARRY_BASE_SOURCE_PLACE_H
#define TARRY_BASE_SOURCE_PLACE_H

#include <stddef.h>

/* All point into the name. */
struct source_place {
    /* At the name's last " [{", or at its NUL if there is none. */
    const char *name_end;
    /* The file with its folders, the file without them, and the brace after it. NULL unless "}]" closes
     * the position at the very end of the name. */
    const char *path, *file, *file_end;
};

struct source_place source_place_of(const char *name);

#endif
