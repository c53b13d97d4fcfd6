#ifndef TARRY_BASE_FOLDERS_H
#define TARRY_BASE_FOLDERS_H

/* Creates the missing folders above the file at `path`. Returns 0 or an errno. Safe in a signal handler. */
int make_folders_for(const char *path);

#endif
