/* Private to the reader. */
#ifndef TARRY_READER_RUNS_KEEPERS_H
#define TARRY_READER_RUNS_KEEPERS_H

/* Lets this user's keepers on this host bring the folder, or the file's folder, up to date. If they
 * cannot, what they wrote last is still there to read. */
void keepers_flush(const char *path);

#endif
