/* Names for code addresses, from any thread. Modules are opened once, and the strings last as long
 * as the program. */
#ifndef TARRY_PPROF_READ_NAMES_H
#define TARRY_PPROF_READ_NAMES_H

#include "pprof/read/packing.h"
#include "symbols/symbols.h"

/* As symbols_api.at and symbols_api.sample. */
struct symbol names_at(const struct profile_module *module, uint64_t address);
struct symbol names_of_sample(const struct profile_module *module, uint64_t address);
/* Names the TIMER_COMPILED timers that have no name yet. */
void names_resolve_timers(struct profile *profile);

/* The names found so far, in a fixed order: an archive keeps them, to outlive the binaries. */
void names_pack(GString *packed);
/* Learns what names_pack wrote. */
void names_unpack(struct unpacker *from);

#endif
