/* Which run this process belongs to, and as what. Changes are made under the runtime's lock. */
#ifndef TARRY_RTS_IDENTITY_H
#define TARRY_RTS_IDENTITY_H

#include "format/image.h"
#include "rts/rts.h"

extern struct image_identity rts_identity;

/* Makes room in the environment for what children need to know. Call it while there is one thread. */
void rts_identity_reserve_variable(void);
/* From the launcher's environment, the settings and the measured parent, if there is one. */
void rts_identity_start(void);

void rts_identity_set_mpi(uint32_t rank, uint32_t world_size);
void rts_identity_set_rank(uint32_t rank);
/* Lets the program that replaces this one start a run of its own. */
void rts_identity_disown(void);

/* PROFILEDIR, absolute. */
const char *rts_folder(void);
const char *rts_host(void);
/* Names this process's files. */
const char *rts_file_stem(void);
/* The path of a file in the folder of native files. False if it does not fit. */
bool rts_data_path(char *path, size_t size, const char *format, ...) __attribute__((format(printf, 3, 4)));

#endif
