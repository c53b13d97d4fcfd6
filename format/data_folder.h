#ifndef TARRY_FORMAT_DATA_FOLDER_H
#define TARRY_FORMAT_DATA_FOLDER_H

#include <limits.h>
#include <stdbool.h>

/* Both are safe in a signal handler. */

/* Where native files go: FOLDER/tarry-data, or FOLDER itself if that is a link or another user's. False if it
 * does not fit. */
bool data_folder(char path[PATH_MAX], const char *folder);
/* The path of a file there. Creates the folders, and returns 0 or an errno. */
int data_path(char path[PATH_MAX], const char *folder, const char *stem, const char *suffix);

#endif
