/* Functions as the symbol table knows them. Addresses are those of the file. */
#ifndef TARRY_SYMBOLS_FUNCTIONS_H
#define TARRY_SYMBOLS_FUNCTIONS_H

#include "symbols/elf_files.h"
#include "symbols/ranges.h"

struct function {
    struct range range;
    const char *symbol;
    const char *name; /* for the caller to fill in */
};

/* Items are struct function, from the fullest symbol table that the files have. */
struct ranges functions_read(const struct elf_files *files);

#endif
