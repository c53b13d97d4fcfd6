#ifndef TARRY_TESTS_HELPERS_REMOVE_FOLDER_H
#define TARRY_TESTS_HELPERS_REMOVE_FOLDER_H

#include <ftw.h>
#include <glib.h>
#include <stdio.h>

static inline int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                               G_GNUC_UNUSED int type, G_GNUC_UNUSED struct FTW *place)
{
    return remove(path);
}

static inline void remove_folder(const char *path)
{
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

#endif
