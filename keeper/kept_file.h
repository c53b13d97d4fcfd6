/* A file that the keeper holds open, and that others may remove, replace or copy over meanwhile. */
#ifndef TARRY_KEEPER_KEPT_FILE_H
#define TARRY_KEEPER_KEPT_FILE_H

#include "base/draft.h"

#include <stdint.h>

struct kept_file {
    int file; /* -1 until it is open */
    char path[PATH_MAX];
};

/* Those that return an int give 0 or an errno. */

/* Opens the host's file in this folder, and creates it if need be. Anything in its place but a plain file of
 * this user's is replaced. */
int kept_file_open(struct kept_file *kept, const char *folder, const char *suffix);
/* Whether the path still leads to the file, and that has this size. */
bool kept_file_is_intact(const struct kept_file *kept, uint64_t size);
/* Around writing a successor, which is then the kept file unless `error` says otherwise. */
int kept_file_begin_anew(struct kept_file *kept, struct draft *draft, const char *folder, const char *suffix);
int kept_file_end_anew(struct kept_file *kept, struct draft *draft, int error);
/* Hands what was written to the file server, as closing would. */
int kept_file_publish(const struct kept_file *kept);
int kept_file_copy(const struct kept_file *kept, int to, uint64_t size);

#endif
