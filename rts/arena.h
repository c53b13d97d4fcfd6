/* The arena that holds the image: a file of the spool, or private memory if there is none. All of this is
 * safe in a signal handler. */
#ifndef TARRY_RTS_ARENA_H
#define TARRY_RTS_ARENA_H

#include "format/image.h"
#include "rts/rts.h"

/* Under the lock: */

/* False if memory ran out. The keeper ignores the image until arena_reveal. */
bool arena_open(void);
void arena_reveal(void);
/* NULL while no arena is open. */
struct image_header *arena_header(void);
/* Room for a record, zeroed but for its head; NULL if memory ran out. Fill it, lower its
 * size if it needs less, then commit it. */
void *arena_reserve(uint32_t kind, size_t size);
void arena_commit(void);
void arena_each_record(void (*visit)(struct image_record *record, void *data), void *data);
/* Where a record lies in the image. */
size_t arena_offset_of(const void *record);
/* In a forked child: cuts all ties to the parent's file. Old records stay writable, to no effect. */
void arena_forget(void);

/* Under the lock or not: */

/* Whether the keeper can see all of the image. */
bool arena_is_shared(void);
/* Stores the time and the identity in the header. */
void arena_beat(void);
/* The size of the image so far, and a copy of that much of it. */
size_t arena_size(void);
void arena_copy(void *copy, size_t size);
/* Writes the image with its checksum. Returns 0 or an errno. Not under the lock. */
int arena_write(int file);

#endif
