/* The stubs through which a module calls into others, which no symbol table lists. */
#ifndef TARRY_SYMBOLS_STUBS_H
#define TARRY_SYMBOLS_STUBS_H

#include "symbols/elf_files.h"

struct stub_target {
    const char *symbol; /* NULL for an ifunc of the module's own */
    uint64_t resolver;  /* of that ifunc */
};

/* False unless the address of the file is in a stub that leads to one function. `code` may be NULL. */
bool stubs_find_target(Elf *code, uint64_t address, struct stub_target *target);

#endif
