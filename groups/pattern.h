/* The entries of selection files, and what they match.
 *
 * TAU's entries are signatures as its source parser prints them, "void foo(const int *) C", but a
 * symbol gives "foo(int const*)", or in C just "foo". So both sides are brought to one form. */
#ifndef TARRY_GROUPS_PATTERN_H
#define TARRY_GROUPS_PATTERN_H

#include <stdbool.h>
#include <stddef.h>

struct signature {
    const char *whole;        /* without blanks */
    const char *name;         /* without a return type */
    const char *generic_name; /* also without the arguments of templates */
    const char *parameters;   /* without the parentheses; NULL if there are none */
};

/* The room that a signature needs for a text of this length. */
size_t signature_room(size_t length);
/* The result points into `room`. In an entry, # stands for any text. */
struct signature signature_of_entry(const char *text, char *room);
struct signature signature_of_routine(const char *text, char *room);

/* Fortran names match in any case, with or without their module. */
bool routine_matches(const struct signature *entry, const struct signature *routine, bool is_fortran);
/* An entry, with * and ?, matches a whole path or its last parts. */
bool file_matches(const char *entry, const char *path);

#endif
