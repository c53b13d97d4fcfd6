/* Names for code addresses, from any thread. Modules are opened once, and the strings last as long
 * as the program. */
#ifndef TARRY_READER_ADDRESSES_H
#define TARRY_READER_ADDRESSES_H

#include "reader/support/packing.h"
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
