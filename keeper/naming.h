/* The keeper's way to the symbols plugin, which is loaded on first need. */
#ifndef TARRY_KEEPER_NAMING_H
#define TARRY_KEEPER_NAMING_H

#include "keeper/snapshot.h"
#include "symbols/symbols.h"

struct naming {
    const struct symbols_api *api; /* NULL if there is no way to name code */
    struct symbols *symbols;
};

/* Text is written on several threads. Unlock only if `api` is set. */
struct naming naming_lock(void);
void naming_unlock(void);

/* Only `modules`, which is from malloc, and `module_count`: 0 if memory ran out. */
struct profile naming_list_modules(const struct snapshot *snapshot);
/* Opens the modules' files, so that they can still answer if they are rebuilt or removed while the job runs.
 */
void naming_hold_files(const struct snapshot *snapshot);

#endif
