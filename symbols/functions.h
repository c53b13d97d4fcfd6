/* Functions as the symbol table and the unwind table know them. Addresses are those of the file. */
#ifndef TARRY_SYMBOLS_FUNCTIONS_H
#define TARRY_SYMBOLS_FUNCTIONS_H

#include "symbols/elf_files.h"
#include "symbols/ranges.h"

#include <stdbool.h>

struct function {
    struct range range;
    const char *symbol;
    const char *name; /* for the caller to fill in */
};

/* Items are struct function, from the fullest symbol table that the files have. */
struct ranges functions_read(const struct elf_files *files);

/* Where the function around the address begins, by the unwind table, which stripping leaves. */
bool functions_find_start(Elf *code, uint64_t address, uint64_t *start);

#endif
