#include "reader/support/packing.h"

#include <string.h>

void pack_bytes(GString *packed, const void *bytes, size_t size)
{
    g_string_append_len(packed, bytes, (gssize)size);
}

void pack_number(GString *packed, uint64_t number)
{
    pack_bytes(packed, &number, sizeof number);
}

void pack_text(GString *packed, const char *text)
{
    pack_bytes(packed, text, strlen(text) + 1);
}

struct unpacker unpacker_of(const GString *packed)
{
    return (struct unpacker){packed->str, packed->str + packed->len, false};
}

bool unpack_has_more(const struct unpacker *from)
{
    return !from->failed && from->next < from->end;
}

const void *unpack_bytes(struct unpacker *from, size_t size)
{
    from->failed |= size > (size_t)(from->end - from->next);
    if (from->failed)
        return NULL;
    from->next += size;
    return from->next - size;
}

void unpack_into(struct unpacker *from, void *value, size_t size)
{
    const void *bytes = unpack_bytes(from, size);
    if (bytes)
        memcpy(value, bytes, size);
    else
        memset(value, 0, size);
}

uint64_t unpack_number(struct unpacker *from)
{
    uint64_t number;
    unpack_into(from, &number, sizeof number);
    return number;
}

const char *unpack_text(struct unpacker *from)
{
    const char *text = unpack_bytes(from, strnlen(from->next, (size_t)(from->end - from->next)) + 1);
    return text ? text : "";
}
