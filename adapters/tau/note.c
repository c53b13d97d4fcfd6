#include "format/library_note.h"

__attribute__((section(".note.tarry"), aligned(4), used)) static const struct library_note note =
    LIBRARY_NOTE;
