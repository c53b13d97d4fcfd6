/* The entries of .eh_frame and their index, .eh_frame_hdr, as the Linux Standard Base lays them out. */
#ifndef TARRY_SYMBOLS_UNWIND_ENTRIES_H
#define TARRY_SYMBOLS_UNWIND_ENTRIES_H

#include "symbols/unwind/cursor.h"

/* A function's entry (FDE), with what it has in common with others (CIE). */
struct frame_entry {
    uintptr_t start, size;
    struct cursor common_program, program;
    uint64_t code_factor, data_factor, return_register;
    uint8_t encoding;
    bool is_signal_frame;
};

/* The entry points into `tables`. */
bool frame_entry_find(const struct unwind_tables *tables, uintptr_t address, struct frame_entry *entry);
/* An address in one of the DW_EH_PE encodings. */
uintptr_t cursor_pointer(struct cursor *cursor, uint8_t encoding);

#endif
