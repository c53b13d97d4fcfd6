/* Questions to the dynamic loader. None leaves anything for the program's dlerror. */
#ifndef TARRY_MPI_WRAPPERS_MODULES_H
#define TARRY_MPI_WRAPPERS_MODULES_H

#include <stdbool.h>
#include <stdint.h>

struct code_place {
    const char *path;   /* of the shared library; NULL in the program itself, or in no module */
    const char *symbol; /* the exported function there, or NULL */
    void *base;
    bool is_own; /* in libtarry-mpi.so */
};

struct code_place modules_place_of(uintptr_t address);

/* The symbol as that library sees it among those that it depends on; NULL if it does not. */
void *modules_symbol_from(const char *path, const char *symbol);
/* Whether the library itself has the symbol. */
bool modules_defines(struct code_place place, const char *symbol);
/* What the symbol would mean in that place without Tarry; NULL if nothing. Its library stays loaded. */
void *modules_next_symbol(struct code_place place, const char *symbol);

/* Whether the program or one of its libraries was linked with the wrappers. */
bool modules_link_wrappers(void);
/* Changes whenever a library is loaded. */
uint32_t modules_generation(void);

#endif
