/* Paths and folders, without malloc: safe in a signal handler. */
#ifndef TARRY_BASE_FOLDERS_H
#define TARRY_BASE_FOLDERS_H

#include <stdbool.h>
#include <stddef.h>

/* Creates the folders above `path` that are missing. Returns 0 or an errno. */
int make_folders_for(const char *path);
/* Resolves `path` from the absolute folder `base`. False if the result had to be cut. */
bool make_absolute(char *result, size_t size, const char *path, const char *base);
/* True also if one of them is missing. */
bool folders_differ(const char *a, const char *b);
/* Calls `visit` with each name in the open folder but the hidden ones. */
void folder_each_name(int folder, void (*visit)(const char *name, void *data), void *data);

#endif
