#ifndef TARRY_READER_SUPPORT_COPY_H
#define TARRY_READER_SUPPORT_COPY_H

#include <stddef.h>

/* Free it with g_free; NULL for no bytes. The oldest GLib has only g_memdup, whose size has 32 bits. */
void *copy_bytes(const void *bytes, size_t size);

#endif
