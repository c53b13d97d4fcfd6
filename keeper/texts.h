/* TAU's text files, for the members that wish for them. */
#ifndef TARRY_KEEPER_TEXTS_H
#define TARRY_KEEPER_TEXTS_H

#include "keeper/members.h"

struct text_job {
    struct image_header *image; /* from malloc; NULL if there is nothing to write */
    uint32_t wishes;
    int error;
};

/* Writes them on several threads, as a file server is slow to create each file, and frees the images. */
void texts_write(struct text_job *jobs, size_t count);

#endif
