/* What DWARF says about an address of the file. Each compilation unit is read when first needed. */
#ifndef TARRY_SYMBOLS_SOURCE_H
#define TARRY_SYMBOLS_SOURCE_H

#include "symbols/demangle.h"
#include "symbols/elf_files.h"
#include "symbols/symbols.h"

struct source;

/* NULL if the files have no debug information. */
struct source *source_open(const struct elf_files *files, struct names *names);
void source_close(struct source *source);

/* These fill in file and line as far as they are known, and the function where DWARF knows better
 * than the symbol table: for inlined code and for Fortran. `source` may be NULL. */
void source_describe_address(struct source *source, uint64_t address, struct symbol *symbol);
void source_describe_function(struct source *source, uint64_t address, struct symbol *symbol);

#endif
