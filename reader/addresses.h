/* Names for code addresses, from any thread. They are those that a run has stored, or else come from the
 * modules, which are opened once. They last as long as the program. */
#ifndef TARRY_READER_ADDRESSES_H
#define TARRY_READER_ADDRESSES_H

#include "reader/support/packing.h"
#include "symbols/symbols.h"

/* As symbols_api.at and symbols_api.sample. */
struct symbol names_at(const struct profile_module *module, uint64_t address);
struct symbol names_of_sample(const struct profile_module *module, uint64_t address);
/* Learns the names that a profile has stored, and names its TIMER_COMPILED timers that have no name yet.
 * False if some of the names are garbled. */
bool names_adopt(struct profile *profile);
/* Profiles that are adopted from now on get the better name too. */
void names_rename_region(const char *name, const char *better);

/* The names found so far, in a fixed order: an archive keeps them, to outlive the binaries. */
void names_pack(GString *packed);
/* Learns what names_pack wrote. */
void names_unpack(struct unpacker *from);
/* Called by the whole team, each member of which has read other ranks. */
void names_give_to_leader(void);

#endif
