#ifndef TARRY_READER_SUPPORT_COPY_H
#define TARRY_READER_SUPPORT_COPY_H

#include <glib.h>
#include <string.h>

/* Free it with g_free; NULL for no bytes. The oldest GLib has only g_memdup, whose size has 32 bits. */
static inline void *copy_bytes(const void *bytes, size_t size)
{
    return size ? memcpy(g_malloc(size), bytes, size) : NULL;
}

#endif
