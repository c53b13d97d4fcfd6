#include "analyses/flow/frame_compare.h"

#include "reader/support/problems.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { BLOCK_BYTES = 128 << 10, RUN_BYTES = 64 };

struct side {
    const char *path;
    FILE *file;
    uint64_t size; /* read so far */
    int error;
    uint8_t block[BLOCK_BYTES];
};

struct comparison {
    struct side output, reference;
    uint64_t frame_size, position;
    size_t next, filled; /* in the blocks */
    struct comparison_totals totals;
};

static size_t read_block(struct side *side)
{
    size_t count = fread(side->block, 1, sizeof side->block, side->file);
    if (ferror(side->file) && !side->error)
        side->error = errno;
    side->size += count;
    return count;
}

static bool check(const struct side *side, GError **error)
{
    return !side->error || read_fail(error, "cannot read %s: %s", side->path, g_strerror(side->error));
}

static bool open_side(struct side *side, const char *path, GError **error)
{
    side->path = path;
    side->file = fopen(path, "rb");
    side->error = side->file ? 0 : errno;
    return check(side, error);
}

static bool fill(struct comparison *comparison)
{
    if (comparison->next == comparison->filled) {
        size_t output = read_block(&comparison->output), reference = read_block(&comparison->reference);
        comparison->next = 0;
        comparison->filled = MIN(output, reference);
    }
    return comparison->filled > 0;
}

static void discard(struct comparison *comparison)
{
    if (comparison->output.file)
        fclose(comparison->output.file);
    if (comparison->reference.file)
        fclose(comparison->reference.file);
    g_free(comparison);
}

struct comparison *comparison_open(const char *output, const char *reference, uint64_t frame_size,
                                   GError **error)
{
    struct comparison *comparison = g_new0(struct comparison, 1);
    comparison->frame_size = frame_size ? frame_size : UINT64_MAX;
    if (open_side(&comparison->output, output, error) &&
        open_side(&comparison->reference, reference, error)) {
        fill(comparison); /* a folder fails only now */
        if (check(&comparison->output, error) && check(&comparison->reference, error))
            return comparison;
    }
    discard(comparison);
    return NULL;
}

/* Runs of a fixed length let the compiler use vector instructions. */
static uint64_t count_differences(const uint8_t *a, const uint8_t *b, size_t size)
{
    uint64_t count = 0;
    size_t done = 0;
    for (; size - done >= RUN_BYTES; done += RUN_BYTES) {
        uint8_t in_run = 0;
        for (size_t i = 0; i < RUN_BYTES; i++)
            in_run += a[done + i] != b[done + i];
        count += in_run;
    }
    for (; done < size; done++)
        count += a[done] != b[done];
    return count;
}

static void note_differences(struct frame_difference *difference, const uint8_t *output,
                             const uint8_t *reference, size_t size, uint64_t offset)
{
    size_t i = 0;
    while (i < size && difference->count < FIRST_DIFFERENCES) {
        if (size - i >= RUN_BYTES && !memcmp(output + i, reference + i, RUN_BYTES)) {
            i += RUN_BYTES;
            continue;
        }
        if (output[i] != reference[i]) {
            difference->first[difference->count].offset = offset + i;
            difference->first[difference->count].output = output[i];
            difference->first[difference->count++].reference = reference[i];
        }
        i++;
    }
    difference->count += count_differences(output + i, reference + i, size - i);
}

bool comparison_next(struct comparison *comparison, struct frame_difference *difference)
{
    difference->count = 0;
    while (fill(comparison)) {
        uint64_t offset = comparison->position % comparison->frame_size;
        size_t size = MIN(comparison->filled - comparison->next, comparison->frame_size - offset);
        const uint8_t *output = comparison->output.block + comparison->next;
        const uint8_t *reference = comparison->reference.block + comparison->next;
        comparison->totals.frames += !offset;
        if (memcmp(output, reference, size) != 0)
            note_differences(difference, output, reference, size, offset);
        comparison->next += size;
        comparison->position += size;
        if (difference->count && offset + size == comparison->frame_size)
            break;
    }
    difference->frame = comparison->totals.frames - 1;
    comparison->totals.differing_frames += difference->count > 0;
    comparison->totals.differing_bytes += difference->count;
    return difference->count > 0;
}

bool comparison_close(struct comparison *comparison, struct comparison_totals *totals, GError **error)
{
    while (read_block(&comparison->output) || read_block(&comparison->reference)) {
    }
    *totals = comparison->totals;
    totals->output_size = comparison->output.size;
    totals->reference_size = comparison->reference.size;
    bool read = check(&comparison->output, error) && check(&comparison->reference, error);
    discard(comparison);
    return read;
}
