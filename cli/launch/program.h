/* What a program's file says about how it can be measured. */
#ifndef TARRY_CLI_LAUNCH_PROGRAM_H
#define TARRY_CLI_LAUNCH_PROGRAM_H

#include <stdbool.h>

/* The executable file that goes by this name on PATH or, after that, in `folder`, against which
 * relative paths count too. With no folder, a bare name must be on PATH. NULL if there is none. */
char *program_find(const char *name, const char *folder);
/* The same, but fails and says what is wrong. */
char *program_require(const char *name, const char *folder);

struct program {
    bool links_tarry;        /* the shared library, or the static one */
    bool holds_tarry;        /* the static one */
    const char *unreachable; /* why no library can be preloaded, such as "is statically linked" */
};

/* All zeroes for a script, or a file that cannot be read. */
struct program program_inspect(const char *path);

#endif
