#include "format/checksum.h"
#include "format/host_file.h"

#include <stdlib.h>
#include <string.h>

/* Even among zeroes a block is stored now and then, so that a small file cannot claim a huge image. */
enum { BLOCK = 256, LONGEST_GAP = HOST_MOST_EXPANSION / 2 };

_Static_assert(sizeof(struct host_entry) % HOST_ENTRY_ALIGNMENT == 0, "pieces are aligned");

struct host_file_header host_file_header(uint64_t whole_size)
{
    struct host_file_header header = {
        .version = IMAGE_VERSION, .header_size = sizeof header, .whole_size = whole_size};
    memcpy(header.magic, HOST_FILE_MAGIC, sizeof header.magic);
    return header;
}

static void seal(struct host_entry *entry)
{
    entry->body_checksum = XXH3_64bits(entry + 1, entry->size - sizeof *entry);
    entry->head_checksum = XXH3_64bits(entry, offsetof(struct host_entry, head_checksum));
}

struct host_entry host_entry_withdrawing(uint64_t process)
{
    struct host_entry entry = {
        .magic = HOST_ENTRY_MAGIC, .kind = HOST_WITHDRAWN, .size = sizeof entry, .process = process};
    seal(&entry);
    return entry;
}

/* Whether the block has to be stored. `known` blocks are in the file. */
static bool note_block(struct host_memory *memory, size_t known, size_t index, const char *bytes, size_t size)
{
    static const char zeroes[BLOCK];
    uint64_t hash = memory ? XXH3_64bits(bytes, size) : 0;
    bool is_needed = index < known ? memory->hashes[index] != hash
                                   : index % LONGEST_GAP == 0 || memcmp(bytes, zeroes, size) != 0;
    if (memory)
        memory->hashes[index] = hash;
    return is_needed;
}

static bool make_room(struct host_memory *memory, size_t blocks)
{
    uint64_t *hashes = reallocarray(memory->hashes, blocks + 1, sizeof *hashes);
    if (hashes)
        *memory = (struct host_memory){hashes, blocks};
    return hashes;
}

struct host_entry *host_entry_make(const struct image_header *image, uint64_t process, uint64_t previous,
                                   struct host_memory *memory)
{
    size_t blocks = (image->used - sizeof *image + BLOCK - 1) / BLOCK, known = previous ? memory->count : 0;
    /* Room for the worst case, most of which is never touched. */
    struct host_entry *entry = malloc(sizeof *entry + (blocks + 1) * (BLOCK + sizeof(struct host_piece)));
    if (!entry || (memory && !make_room(memory, blocks))) {
        free(entry);
        return NULL;
    }
    char *end = (char *)(entry + 1);
    struct host_piece *piece = NULL;
    for (size_t index = 0, offset = sizeof *image; index < blocks; index++, offset += BLOCK) {
        const char *bytes = (const char *)image + offset;
        size_t size = image->used - offset < BLOCK ? image->used - offset : BLOCK;
        if (!note_block(memory, known, index, bytes, size)) {
            piece = NULL;
            continue;
        }
        if (!piece) {
            piece = (struct host_piece *)end;
            end = mempcpy(end, &(struct host_piece){offset, 0}, sizeof *piece);
        }
        piece->size += size;
        end = mempcpy(end, bytes, size);
    }
    size_t padding = -(size_t)(end - (char *)entry) % HOST_ENTRY_ALIGNMENT;
    memset(end, 0, padding);
    *entry = (struct host_entry){.magic = HOST_ENTRY_MAGIC,
                                 .kind = HOST_IMAGE,
                                 .size = (size_t)(end - (char *)entry) + padding,
                                 .process = process,
                                 .previous = previous,
                                 .image = *image};
    entry->image.checksum = 0;
    seal(entry);
    struct host_entry *fitted = realloc(entry, entry->size);
    return fitted ? fitted : entry;
}
