/* The arena that holds the image. On a local file system it is the mapped file; elsewhere it is
 * anonymous memory of which snapshots are written. All of this is safe in a signal handler. */
#ifndef TARRY_RTS_ARENA_H
#define TARRY_RTS_ARENA_H

#include "format/image.h"
#include "rts/rts.h"

/* Under the lock: */

/* False if memory ran out. The file is invisible to readers until arena_reveal. */
bool arena_open(void);
void arena_reveal(void);
/* NULL while no arena is open. */
struct image_header *arena_header(void);
/* Room for a record, zeroed but for its head; NULL if memory ran out. Fill it, lower its
 * size if it needs less, then commit it. */
void *arena_reserve(uint32_t kind, size_t size);
void arena_commit(void);
void arena_each_record(void (*visit)(struct image_record *record));
/* Removes the file. A later arena_save brings it back. */
void arena_withdraw(void);
/* In a forked child: cuts all ties to the parent's file. Old records stay writable, to no effect. */
void arena_forget(void);

/* Under the lock or not: */

bool arena_is_mapped(void);
/* Stores the time and the identity in the header. */
void arena_beat(void);
/* The size of the image so far, and a copy of that much of it. */
size_t arena_size(void);
void arena_copy(void *copy, size_t size);
/* Writes the image with its checksum and renames it into place. After the `last` the file no
 * longer changes. */
void arena_save(bool last);
/* Unless the errno is 0, warns that the profile, native or text, cannot be written. */
void arena_complain(int error);

#endif
