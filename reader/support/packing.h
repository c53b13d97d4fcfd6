/* Values as bytes, for an archive's index and for the messages of a team. */
#ifndef TARRY_READER_SUPPORT_PACKING_H
#define TARRY_READER_SUPPORT_PACKING_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

void pack_bytes(GString *packed, const void *bytes, size_t size);
void pack_number(GString *packed, uint64_t number);
void pack_text(GString *packed, const char *text);

/* Past the end it gives NULL, 0 or "", and sets `failed`. What it gives lies in the packed bytes,
 * and is not aligned. */
struct unpacker {
    const char *next, *end;
    bool failed;
};

struct unpacker unpacker_of(const GString *packed);
bool unpack_has_more(const struct unpacker *from);
const void *unpack_bytes(struct unpacker *from, size_t size);
void unpack_into(struct unpacker *from, void *value, size_t size);
uint64_t unpack_number(struct unpacker *from);
const char *unpack_text(struct unpacker *from);

#endif
