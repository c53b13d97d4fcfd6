/* Which run this process belongs to, and as what. Changes are made under the runtime's lock. */
#ifndef TARRY_RTS_IDENTITY_H
#define TARRY_RTS_IDENTITY_H

#include "format/image.h"
#include "rts/rts.h"

extern struct image_identity rts_identity;

/* Makes room in the environment for what children need to know. Call it while there is one thread. */
void rts_identity_reserve_variable(void);
/* From the launcher's environment, the settings and the ancestors. The context waits for the spool. */
void rts_identity_start(void);
void rts_identity_take_context(void);

void rts_identity_set_mpi(uint32_t rank, uint32_t world_size);
void rts_identity_set_rank(uint32_t rank);
/* Leaves this process's place in the run to the program that replaces it; takes it back. */
void rts_identity_abdicate(void);
void rts_identity_resume(void);

/* Whether an ancestor has installed a seccomp filter. Makes no system call. */
bool rts_inherits_filter(void);
void rts_bequeath_filter(void);

/* Absolute: PROFILEDIR, and the folder for traces. */
const char *rts_folder(void);
const char *rts_trace_folder(void);
const char *rts_host(void);
/* Names the files that this process writes itself. */
const char *rts_own_stem(void);
/* Equal for the processes that share a keeper. */
uint64_t rts_group(void);

#endif
