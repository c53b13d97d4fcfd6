/* The names of the code addresses that an image refers to, which the keeper adds when the process has ended.
 *
 * A record's `bytes` hold its addresses in ascending order. Numbers are in LEB128.
 *   address: its distance from the one before; 2 * its frames + is_brief; the frames, innermost first
 *   frame:   function (a text); file (a text); line; then any further numbers, up to `frame_fields`
 *   text:    0, the bytes and a NUL; or N, to repeat the record's Nth text */
#ifndef TARRY_FORMAT_CODE_NAMES_H
#define TARRY_FORMAT_CODE_NAMES_H

#include "format/profile.h"

enum { FRAME_FIELDS = 3, MAX_INLINED_FRAMES = 64 };

/* What an address is. Readers skip the spaces that they do not know. */
enum code_space { SPACE_NATIVE /* an address in the module's ELF file */ };

struct image_code_names {
    struct image_record record;
    uint32_t module;
    uint16_t space, frame_fields;
    uint32_t address_count, text_count;
    unsigned char bytes[];
};

struct named_address {
    uint64_t offset;
    bool is_brief; /* from the symbol table alone, though debug information may say more */
    uint32_t frame_count;
    /* Each is inlined into the next, whose line is that of the call. */
    struct named_frame {
        const char *function, *file;
        int line;
    } frames[MAX_INLINED_FRAMES];
};

struct code_names {
    const struct image_code_names *record;
    const char *(*keep)(const char *text); /* if set, is given each text once, and returns what to use */
    const unsigned char *next, *end;
    const char **texts;
    uint32_t text_count, addresses_read;
    bool is_garbled;
    struct named_address address;
};

/* False unless the record holds names of one of the profile's modules, and its head is sound. */
bool code_names_open(struct code_names *names, struct profile *profile, const struct image_record *record);
/* Fills in `address`. False at the end, and where the record is garbled. */
bool code_names_next(struct code_names *names);

/* Visits each code address in a record, of which only the size need be sound. For a return address, that is
 * the address before it. */
void code_names_visit_addresses(const struct image_record *record, void (*visit)(void *, uint64_t address),
                                void *data);

#endif
