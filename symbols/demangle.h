/* Turns the names of ELF symbols into those of the source, and keeps the texts. */
#ifndef TARRY_SYMBOLS_DEMANGLE_H
#define TARRY_SYMBOLS_DEMANGLE_H

#include <stddef.h>

/* Start with all zeroes. Where memory runs out, a text is "?". */
struct names {
    struct name *newest;
};

/* NULL if memory ran out. */
void *names_allocate(struct names *names, size_t size);
const char *names_format(struct names *names, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Demangled, and without the suffixes of a compiler's clones, such as ".isra.0". */
const char *names_of_function(struct names *names, const char *symbol);
/* See symbols_api.demangle. */
const char *names_demangle(struct names *names, const char *text);
void names_free(struct names *names);

#endif
