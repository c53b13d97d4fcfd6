/* Right checksums for a fuzzer's input: wrong ones would stop every mutation at the door. */
#ifndef TARRY_TESTS_FUZZ_MEND_H
#define TARRY_TESTS_FUZZ_MEND_H

#include "format/checksum.h"
#include "format/host_file.h"

#include <glib.h>
#include <string.h>

static inline void mend_image(char *bytes, size_t size)
{
    struct image_header *header = (struct image_header *)bytes;
    if (size >= sizeof *header) {
        memcpy(header->magic, IMAGE_MAGIC, sizeof header->magic);
        header->checksum = 0;
        header->used = MIN(header->used, size / 8 * 8);
    }
}

static inline void mend_host_file(char *bytes, size_t size)
{
    for (size_t at = sizeof(struct host_file_header); at + sizeof(struct host_entry) <= size;
         at += HOST_ENTRY_ALIGNMENT) {
        struct host_entry *entry = (struct host_entry *)(bytes + at);
        if (entry->magic != HOST_ENTRY_MAGIC)
            continue;
        if (entry->size >= sizeof *entry && entry->size <= size - at)
            entry->body_checksum = XXH3_64bits(entry + 1, entry->size - sizeof *entry);
        entry->head_checksum = XXH3_64bits(entry, offsetof(struct host_entry, head_checksum));
    }
}

#endif
