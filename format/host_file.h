/* The file in which a keeper stores the images of all its processes. docs/formats.md describes it in prose.
 *
 * A header, then entries, which are only ever appended. An entry holds one process's image at one moment:
 * its header, and the pieces that differ from the entry before or, in a base entry, from zeroes. Of a
 * process's entries the last counts. Little-endian. */
#ifndef TARRY_FORMAT_HOST_FILE_H
#define TARRY_FORMAT_HOST_FILE_H

#include "format/image.h"

#include <stdbool.h>
#include <stddef.h>

#define HOST_FILE_MAGIC "TARRYHST"
/* Follows the entries while no process runs. Entries come in multiples of 16 bytes, so a finished file
 * never has the size of an earlier copy, which rsync would take for the same file. */
#define HOST_FILE_TAIL "TARRYEND"

enum {
    HOST_ENTRY_MAGIC = 0x434f5250, /* "PROC" */
    HOST_ENTRY_ALIGNMENT = 16,
    HOST_LONGEST_CHAIN = 64, /* entries that make up one image */
};

struct host_file_header {
    char magic[8];
    uint32_t version, header_size; /* the version is IMAGE_VERSION */
    uint64_t whole_size; /* entries up to here were written whole; a later one may have been cut off */
    uint64_t reserved;
};

enum host_entry_kind {
    HOST_IMAGE,
    HOST_WITHDRAWN, /* the process is no part of any run */
};

/* Followed by pieces, in ascending order. */
struct host_entry {
    uint32_t magic, kind;
    uint64_t size;             /* with this head */
    uint64_t process;          /* random */
    uint64_t previous;         /* where the entry that it changes lies in the file; 0 in a base entry */
    uint64_t body_checksum;    /* XXH3 of the pieces */
    struct image_header image; /* its checksum is 0 */
    uint64_t reserved;
    uint64_t head_checksum; /* XXH3 of the fields above */
};

/* Followed by the bytes, and by zeroes up to the alignment. */
struct host_piece {
    uint64_t offset, size; /* in the image */
};

/* Functions that return text give NULL, or a static phrase that names what is wrong, as in profile.h. */

/* Reading. */

#define HOST_ENTRY_GARBLED "has a garbled entry"

struct host_listing {
    struct host_listed {
        struct host_entry entry;
        uint64_t offset;
    } * processes; /* from malloc: the last entry of each that was not withdrawn, in the order of the file */
    size_t count;
    uint64_t end; /* of the last whole entry */
};

/* After a fault the listing still has the processes whose entries were found. */
const char *host_file_list(int file, struct host_listing *listing);

/* Reads the head of the entry at `offset`, and checks it. */
const char *host_entry_read(int file, uint64_t offset, struct host_entry *entry);
/* Puts together the image of that entry. `image` has room for entry->image.used bytes, which is at most
 * HOST_MOST_EXPANSION times what the file holds before the entry's end. */
const char *host_entry_load(int file, uint64_t offset, const struct host_entry *entry, void *image);
enum { HOST_MOST_EXPANSION = 256 };

/* Writing. */

struct host_file_header host_file_header(uint64_t whole_size);

/* What a process's entries have put in the file. Start with all zeroes. */
struct host_memory {
    uint64_t *hashes; /* from malloc: one for each block of the image */
    size_t count;
};

/* Returns an entry from malloc, and updates `memory`, which may be NULL if `previous` is 0. NULL if memory
 * ran out. */
struct host_entry *host_entry_make(const struct image_header *image, uint64_t process, uint64_t previous,
                                   struct host_memory *memory);
struct host_entry host_entry_withdrawing(uint64_t process);

#endif
