/* Whole reads and writes. Safe in a signal handler. */
#ifndef TARRY_BASE_FILES_H
#define TARRY_BASE_FILES_H

#include <errno.h>
#include <stdbool.h>
#include <unistd.h>

/* Returns 0 or an errno. */
static inline int write_all(int file, off_t offset, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = pwrite(file, (const char *)bytes + done, size - done, offset + (off_t)done);
        if (written < 0 && errno != EINTR)
            return errno;
        done += written < 0 ? 0 : (size_t)written;
    }
    return 0;
}

/* False if the file does not have that many bytes there. */
static inline bool read_all(int file, off_t offset, void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = pread(file, (char *)bytes + done, size - done, offset + (off_t)done);
        if (count == 0 || (count < 0 && errno != EINTR))
            return false;
        done += count < 0 ? 0 : (size_t)count;
    }
    return true;
}

#endif
