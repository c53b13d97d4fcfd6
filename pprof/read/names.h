/* Names for code addresses, from any thread. Modules are opened once, and the strings last as long
 * as the program. */
#ifndef TARRY_PPROF_READ_NAMES_H
#define TARRY_PPROF_READ_NAMES_H

#include "symbols/symbols.h"

/* As symbols_api.at. */
struct symbol names_at(const struct profile_module *module, uint64_t address);
/* Names the TIMER_COMPILED timers that have no name yet. */
void names_resolve_timers(struct profile *profile);

#endif
