/* Unwind tables and stacks. The input is all the memory there is, and it begins with the registers. */
#include "symbols/unwind/unwind.h"

#include <stdlib.h>
#include <string.h>

enum { BASE = 0x10000, DEEPEST = 40 };

/* Each is an offset into the input. */
struct start {
    uint16_t address, stack, frame_pointer, other_registers, index, frames;
};

static struct start start;

static bool find_tables(void *context, uintptr_t address, struct unwind_tables *tables)
{
    const struct unwind_segment *memory = context;
    *tables = (struct unwind_tables){BASE + start.index, 1, {*memory}};
    return address - BASE < memory->size;
}

static bool read_word(void *context, uintptr_t address, uintptr_t *word)
{
    const struct unwind_segment *memory = context;
    if (address - BASE > memory->size - sizeof *word)
        return false;
    memcpy(word, memory->bytes + (address - BASE), sizeof *word);
    return true;
}

/* The cache must change nothing. */
static void walk_from(const struct unwind_frame *frame, struct unwind_segment *memory)
{
    static struct unwind_cache cache;
    unwind_cache_clear(&cache);
    struct unwind_source source = {find_tables, read_word, memory, NULL};
    uintptr_t expected[DEEPEST], found[DEEPEST];
    struct unwind_result plain = unwind_walk(&source, frame, expected, DEEPEST);
    source.cache = &cache;
    for (int i = 0; i < 2; i++) {
        struct unwind_result cached = unwind_walk(&source, frame, found, DEEPEST);
        if (cached.end != plain.end || cached.count != plain.count ||
            memcmp(found, expected, plain.count * sizeof found[0]) != 0)
            abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < sizeof start)
        return 0;
    memcpy(&start, data, sizeof start);
    struct unwind_segment memory = {data, size, BASE};
    struct unwind_frame frame = unwind_frame_at(BASE + start.address, BASE + start.stack);
    walk_from(&frame, &memory);
    for (int number = 0; number < UNWIND_REGISTERS; number++)
        if (!(frame.known & UNWIND_BIT(number)))
            frame.registers[number] =
                BASE + (number == UNWIND_FP ? start.frame_pointer : start.other_registers);
    frame.known = UNWIND_BIT(UNWIND_REGISTERS) - 1;
    walk_from(&frame, &memory);

    if (start.frames < size) {
        struct unwind_segment frames = {data + start.frames, size - start.frames, BASE + start.frames};
        size_t index_size = unwind_make_index(frames, NULL, 0);
        void *index = malloc(index_size);
        if (unwind_make_index(frames, index, index_size) != index_size)
            abort();
        free(index);
    }
    return 0;
}
