/* What the launchers and compiler wrappers share. They are short-lived, so they free nothing, and
 * end with a message if memory runs out. */
#ifndef TARRY_CLI_LAUNCH_SUPPORT_H
#define TARRY_CLI_LAUNCH_SUPPORT_H

#include "base/text.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

enum { EXIT_ERROR = 2 };

/* One line on stderr, after the command's name. `fail` then exits with EXIT_ERROR. */
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Like `say`, but of an MPI job's ranks only the first speaks. */
void say_once(const char *format, ...) __attribute__((format(printf, 1, 2)));

void *allocate(size_t size);
char *text_of(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* What follows `start` in the text, or NULL if it starts otherwise. */
const char *after(const char *text, const char *start);
/* NULL if the variable is unset or empty. */
const char *variable(const char *name);

/* This program's file, with no symbolic links. */
const char *own_path(void);
/* The absolute path of a file in the tree that this program is installed in, such as "lib/libtarry.a". */
char *installed(const char *relative);
bool is_installed(const char *relative);

/* Start with all zeroes. Once it has an item, `items` ends in a NULL, as exec wants. */
struct words {
    char **items;
    size_t count;
};
void words_add(struct words *words, const char *word);
void words_add_all(struct words *words, char *const *more);
/* Adds the words of a text as a shell would split it, but expands nothing. */
void words_split(struct words *words, const char *text);
/* As one command for a shell. */
char *words_quoted(char *const *words);

/* Becomes the command, or fails and says why. */
_Noreturn void become(const char *path, char *const *command);

#endif
