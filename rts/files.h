/* Files and paths, without stdio and without keeping descriptors. Safe in signal handlers. */
#ifndef TARRY_RTS_FILES_H
#define TARRY_RTS_FILES_H

#include "rts/rts.h"

/* Notes the current folder, for rts_absolute_path. */
void rts_note_start_folder(void);
const char *rts_start_folder(void);

/* Reads the start of a small file and ends it with a NUL. Returns its length: 0 if it is unreadable. */
size_t rts_read_text(const char *path, char *text, size_t size);

#endif
