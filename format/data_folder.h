#ifndef TARRY_FORMAT_DATA_FOLDER_H
#define TARRY_FORMAT_DATA_FOLDER_H

#include <limits.h>

/* Where a native file goes: in FOLDER/tarry-data, which is created if need be, or in FOLDER itself if that is
 * a link or another user's. Returns 0 or an errno. Safe in a signal handler. */
int data_path(char path[PATH_MAX], const char *folder, const char *stem, const char *suffix);

#endif
