/* The host's trace file, to which the keeper moves the chunks that its members have filled. */
#ifndef TARRY_KEEPER_TRACES_H
#define TARRY_KEEPER_TRACES_H

#include "keeper/snapshot.h"

/* Returns whether there were any. */
bool traces_take_chunks(struct member *member);
/* Says how much of the file is whole, and drops what the slots still hold of chunks that have gone. */
void traces_describe(struct snapshot *snapshot, const struct member *member);
/* Before the profiles are written. Brings the file back if it was removed. */
void traces_publish(void);
/* Whether any member has had a trace. */
bool traces_are_on(void);

#endif
