/* The ELF note by which the launchers see that a program holds a static copy of libtarry. */
#ifndef TARRY_FORMAT_LIBRARY_NOTE_H
#define TARRY_FORMAT_LIBRARY_NOTE_H

#include <stdint.h>

struct library_note {
    uint32_t name_size, description_size, type;
    char name[8];
};
#define LIBRARY_NOTE                     \
    {                                    \
        sizeof "Tarry", 0, 0x54, "Tarry" \
    }

#endif
