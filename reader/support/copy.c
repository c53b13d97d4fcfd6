#include "reader/support/copy.h"

#include <glib.h>
#include <string.h>

void *copy_bytes(const void *bytes, size_t size)
{
    return size ? memcpy(g_malloc(size), bytes, size) : NULL;
}
