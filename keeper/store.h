/* The host's file (format/host_file.h). It is appended to, and written anew when most of it is outdated, or
 * when someone has removed it or copied over it. */
#ifndef TARRY_KEEPER_STORE_H
#define TARRY_KEEPER_STORE_H

#include "keeper/members.h"

/* Creates the file ahead of need, so that its room is there if the program fills the disk. */
void store_open(void);
/* False on a network file system, and while that is not known. */
bool store_is_local(void);

/* A write is: begin, then put or withdraw some members, then commit. It `is_last` if no member will be left.
 * Beginning is true if every member has to be put. */
bool store_begin(bool is_last);
void store_put(struct member *member, const struct image_header *image, bool is_final);
void store_withdraw(struct member *member);
/* For one that has ended and cannot be put: what the file has of it stays. */
void store_abandon(struct member *member);
/* Returns 0 or an errno. Final images that were not written are tried again with the next. */
int store_commit(void);
bool store_has_unwritten(void);

/* Makes a folder for traces that is not the profiles' stand on its own: with a link, and in the end a copy.
 */
void store_mirror(const char *folder, bool is_final);

#endif
