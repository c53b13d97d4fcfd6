/* Functions in a file with one of these in its path are not the program's own. The compiler
 * wrappers give the list to gcc; for clang, which takes none, the library applies it. */
#ifndef TARRY_BASE_SYSTEM_HEADERS_H
#define TARRY_BASE_SYSTEM_HEADERS_H

#include <stdbool.h>
#include <string.h>

#define SYSTEM_HEADER_FOLDERS                                                                               \
    "/usr/include/,/usr/local/include/,/include/c++/,/lib/gcc/,/lib64/gcc/,/lib/clang/,/openmpi/include/,/" \
    "ompi/mpi/cxx/"

static inline bool is_system_header(const char *file)
{
    for (const char *folder = SYSTEM_HEADER_FOLDERS; *folder; folder += *folder == ',') {
        size_t length = strcspn(folder, ",");
        if (memmem(file, strlen(file), folder, length))
            return true;
        folder += length;
    }
    return false;
}

#endif
