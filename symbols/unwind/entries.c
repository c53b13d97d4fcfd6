#include "symbols/unwind/entries.h"

#include "base/macros.h"

#include <stdlib.h>

enum { NATIVE, ULEB, UDATA2, UDATA4, UDATA8, SLEB = 9, SDATA2, SDATA4, SDATA8, FORM = 0x0f };
enum { FROM_HERE = 0x10, FROM_INDEX = 0x30, OMITTED = 0xff };
enum { INDEX_VERSION = 1, LONGEST_ENTRY = 256 << 10, LONGEST_AUGMENTATION = 8 };

static uint64_t read_number(struct cursor *cursor, uint8_t encoding)
{
    switch (encoding & FORM) {
    case ULEB:
        return cursor_uleb(cursor);
    case SLEB:
        return cursor_sleb(cursor);
    case UDATA2:
        return cursor_unsigned(cursor, 2);
    case SDATA2:
        return cursor_signed(cursor, 2);
    case UDATA4:
        return cursor_unsigned(cursor, 4);
    case SDATA4:
        return cursor_signed(cursor, 4);
    case NATIVE:
    case UDATA8:
    case SDATA8:
        return cursor_unsigned(cursor, 8);
    default:
        return cursor_fail(cursor);
    }
}

uintptr_t cursor_pointer(struct cursor *cursor, uint8_t encoding)
{
    uintptr_t here = cursor->segment->address + cursor->at;
    if ((encoding & ~FORM) == FROM_HERE)
        return here + read_number(cursor, encoding);
    return encoding & ~FORM ? cursor_fail(cursor) : read_number(cursor, encoding);
}

/* What follows an entry's length. */
static struct cursor take_entry(struct cursor *cursor)
{
    uint64_t size = cursor_unsigned(cursor, 4);
    if (size == UINT32_MAX)
        size = cursor_unsigned(cursor, 8);
    return cursor_take(cursor, size);
}

/* Each letter after the `z` announces a datum. Those of an unknown letter, and all later ones, are skipped.
 */
static bool read_augmentation(struct cursor *data, const char *letters, struct frame_entry *entry)
{
    for (; *letters && strchr("RPLSBG", *letters); letters++) {
        if (*letters == 'R')
            entry->encoding = cursor_byte(data);
        else if (*letters == 'P')
            read_number(data, cursor_byte(data));
        else if (*letters == 'L')
            cursor_byte(data);
        else if (*letters == 'S')
            entry->is_signal_frame = true;
    }
    return !data->has_failed;
}

static bool read_common(struct cursor place, struct frame_entry *entry, bool *is_augmented)
{
    struct cursor cursor = take_entry(&place);
    uint64_t id = cursor_unsigned(&cursor, 4), version = cursor_byte(&cursor);
    char letters[LONGEST_AUGMENTATION];
    for (size_t i = 0; (letters[i] = (char)cursor_byte(&cursor));)
        if (++i == sizeof letters)
            return false;
    *is_augmented = *letters == 'z';
    if (id || (version != 1 && version != 3) || (*letters && !*is_augmented) ||
        cursor.end - cursor.at > LONGEST_ENTRY)
        return false;
    entry->code_factor = cursor_uleb(&cursor);
    entry->data_factor = cursor_sleb(&cursor);
    entry->return_register = version == 1 ? cursor_byte(&cursor) : cursor_uleb(&cursor);
    entry->encoding = NATIVE;
    entry->is_signal_frame = false;
    if (*is_augmented) {
        struct cursor data = cursor_block(&cursor);
        if (!read_augmentation(&data, letters + 1, entry))
            return false;
    }
    entry->common_program = cursor;
    return !cursor.has_failed && entry->return_register < UNWIND_REGISTERS;
}

/* Passes over an entry. False if it is not a function's. */
static bool read_entry(struct cursor *place, struct frame_entry *entry)
{
    struct cursor cursor = take_entry(place);
    uint64_t here = cursor.at, back = cursor_unsigned(&cursor, 4);
    bool is_augmented;
    if (!back || cursor.end - cursor.at > LONGEST_ENTRY ||
        !read_common(cursor_at(cursor.segment, here - back), entry, &is_augmented))
        return false;
    entry->start = cursor_pointer(&cursor, entry->encoding);
    entry->size = read_number(&cursor, entry->encoding);
    if (is_augmented)
        cursor_block(&cursor);
    entry->program = cursor;
    return !cursor.has_failed;
}

static bool seek(const struct unwind_tables *tables, uintptr_t address, struct cursor *cursor)
{
    for (size_t i = 0; i < tables->segment_count; i++) {
        *cursor = cursor_at(&tables->segments[i], address - tables->segments[i].address);
        if (cursor_has_more(cursor))
            return true;
    }
    return false;
}

/* The index is sorted pairs of a function's address and its entry's. */
static uintptr_t index_field(const struct unwind_tables *tables, struct cursor pairs, uint8_t encoding,
                             uint64_t offset)
{
    cursor_take(&pairs, offset);
    return (encoding & ~FORM) == FROM_INDEX ? tables->index + read_number(&pairs, encoding)
                                            : cursor_pointer(&pairs, encoding);
}

bool frame_entry_find(const struct unwind_tables *tables, uintptr_t address, struct frame_entry *entry)
{
    static const uint8_t widths[FORM + 1] = {
        [NATIVE] = 8, [UDATA2] = 2, [UDATA4] = 4, [UDATA8] = 8, [SDATA2] = 2, [SDATA4] = 4, [SDATA8] = 8};
    struct cursor cursor;
    if (!tables->index || !seek(tables, tables->index, &cursor) || cursor_byte(&cursor) != INDEX_VERSION)
        return false;
    uint8_t frames_encoding = cursor_byte(&cursor), count_encoding = cursor_byte(&cursor),
            encoding = cursor_byte(&cursor);
    if (frames_encoding != OMITTED)
        read_number(&cursor, frames_encoding);
    uint64_t first = 0, count = read_number(&cursor, count_encoding), width = widths[encoding & FORM];
    if (!count || !width || count > (cursor.end - cursor.at) / (2 * width))
        return false;
    for (uint64_t half; (half = count / 2); count -= half)
        if (index_field(tables, cursor, encoding, (first + half) * 2 * width) <= address)
            first += half;
    return seek(tables, index_field(tables, cursor, encoding, (first * 2 + 1) * width), &cursor) &&
           read_entry(&cursor, entry) && address - entry->start < entry->size;
}

struct made_index {
    uint8_t version, frames_encoding, count_encoding, encoding;
    uint32_t count;
    struct index_pair {
        uint64_t function, entry;
    } pairs[];
};

static int by_function(const void *a, const void *b)
{
    return COMPARE(((const struct index_pair *)a)->function, ((const struct index_pair *)b)->function);
}

size_t unwind_make_index(struct unwind_segment frames, void *index, size_t size)
{
    struct made_index *made = index;
    size_t needed = sizeof *made;
    uint32_t count = 0;
    for (struct cursor cursor = cursor_at(&frames, 0); cursor_has_more(&cursor);) {
        uintptr_t address = frames.address + cursor.at;
        struct frame_entry entry;
        if (read_entry(&cursor, &entry) && entry.size && (needed += sizeof made->pairs[0]) <= size)
            made->pairs[count++] = (struct index_pair){entry.start, address};
    }
    if (needed == size) {
        *made = (struct made_index){INDEX_VERSION, OMITTED, UDATA4, UDATA8, count};
        qsort(made->pairs, count, sizeof made->pairs[0], by_function);
    }
    return needed;
}
