/* Reads DWARF's numbers within bounds. After a failure the cursor is at its end, and all reads give 0. */
#ifndef TARRY_SYMBOLS_UNWIND_CURSOR_H
#define TARRY_SYMBOLS_UNWIND_CURSOR_H

#include "symbols/unwind/unwind.h"

#include <string.h>

struct cursor {
    const struct unwind_segment *segment;
    size_t at, end; /* within the segment */
    bool has_failed;
};

static inline uint64_t cursor_fail(struct cursor *cursor)
{
    cursor->at = cursor->end;
    cursor->has_failed = true;
    return 0;
}

static inline struct cursor cursor_at(const struct unwind_segment *segment, uint64_t offset)
{
    bool is_inside = offset <= segment->size;
    return (struct cursor){segment, is_inside ? offset : segment->size, segment->size, !is_inside};
}

static inline bool cursor_has_more(const struct cursor *cursor)
{
    return cursor->at < cursor->end;
}

/* Passes over the next bytes, and returns a cursor for just those. */
static inline struct cursor cursor_take(struct cursor *cursor, uint64_t size)
{
    if (size > cursor->end - cursor->at)
        size = cursor_fail(cursor);
    cursor->at += size;
    return (struct cursor){cursor->segment, cursor->at - size, cursor->at, cursor->has_failed};
}

/* Of 1, 2, 4 or 8 bytes. */
static inline uint64_t cursor_unsigned(struct cursor *cursor, size_t size)
{
    if (size > cursor->end - cursor->at)
        return cursor_fail(cursor);
    uint64_t value = 0;
    memcpy(&value, cursor->segment->bytes + cursor->at, size);
    cursor->at += size;
    return value;
}

static inline uint8_t cursor_byte(struct cursor *cursor)
{
    return (uint8_t)cursor_unsigned(cursor, 1);
}

/* Signed numbers come in two's complement, so that sums wrap around. */
static inline uint64_t sign_extended(uint64_t value, size_t bits)
{
    return bits < 64 && value >> (bits - 1) ? value | UINT64_MAX << bits : value;
}

static inline uint64_t cursor_signed(struct cursor *cursor, size_t size)
{
    return sign_extended(cursor_unsigned(cursor, size), 8 * size);
}

static inline uint64_t cursor_leb128(struct cursor *cursor, bool is_signed)
{
    uint64_t value = 0;
    for (size_t bits = 0; bits < 64; bits += 7) {
        uint8_t byte = cursor_byte(cursor);
        value |= (uint64_t)(byte & 0x7f) << bits;
        if (!(byte & 0x80))
            return is_signed ? sign_extended(value, bits + 7) : value;
    }
    return cursor_fail(cursor);
}

static inline uint64_t cursor_uleb(struct cursor *cursor)
{
    return cursor_leb128(cursor, false);
}

static inline uint64_t cursor_sleb(struct cursor *cursor)
{
    return cursor_leb128(cursor, true);
}

/* Bytes that follow their own length. */
static inline struct cursor cursor_block(struct cursor *cursor)
{
    return cursor_take(cursor, cursor_uleb(cursor));
}

#endif
