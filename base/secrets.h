/* Keeps passwords, tokens and keys out of profiles, which people pass around. Safe in a signal handler. */
#ifndef TARRY_BASE_SECRETS_H
#define TARRY_BASE_SECRETS_H

#include <stdbool.h>
#include <stddef.h>

#define SECRET_MASK "***"

/* Copies `length` bytes into a C string, with SECRET_MASK for each secret. The text is either arguments that
 * each end with a NUL, which the copy parts by blanks, or has no NUL. As snprintf does, it writes at most
 * `size` bytes and returns the length of the whole. */
size_t secrets_hide(char *result, size_t size, const char *text, size_t length);

/* Whether the key says that all of the value is secret. */
bool secrets_is_pair(const char *key, const char *value);

#endif
