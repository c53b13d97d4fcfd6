/* Which file the kernel has mapped at an address. Safe in a signal handler. */
#ifndef TARRY_RTS_MAPPINGS_H
#define TARRY_RTS_MAPPINGS_H

#include "rts/rts.h"

/* Gives its absolute path, and its inode number if it has lost that name since, else 0. False if that cannot
 * be found out. Under the lock, or at the start. */
bool mappings_file_at(uintptr_t address, char *path, size_t size, uint64_t *lost_inode);

#endif
