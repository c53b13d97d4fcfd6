/* The little of MPI that a team needs. It is a plugin, so that the commands run without MPI.
 * A failure ends the whole job, as MPI's default error handler does. */
#ifndef TARRY_READER_TEAM_MESSENGER_H
#define TARRY_READER_TEAM_MESSENGER_H

#include <stddef.h>

#define MESSENGER_FILE "messenger.so" /* beside tarry-view */

struct messenger {
    void (*start)(int *rank, int *size);
    void (*send)(int to, const void *bytes, size_t size);
    void (*receive)(int from, void *bytes, size_t size);
    void (*stop)(void);
};

__attribute__((visibility("default"))) extern const struct messenger tarry_messenger;

#endif
