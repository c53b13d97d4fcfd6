/* Asking the kernel whether, and how, a process has ended that is no child of the keeper's. */
#ifndef TARRY_KEEPER_DEATHS_H
#define TARRY_KEEPER_DEATHS_H

#include "keeper/members.h"

/* For the process at the other end of a socket; -1 before Linux 5.3. */
int deaths_watch(int line, pid_t pid);
/* For one that has ended. `pidfd` may be -1, and `pid` 0. */
struct death deaths_explain(int pidfd, pid_t pid);
/* False if the keeper has process ids of its own, but another namespace's /proc. */
bool deaths_can_use_proc(void);

#endif
