/* The names and shapes by which a secret is known. Each question takes time linear in its text. */
#ifndef TARRY_BASE_SECRETS_WORDS_H
#define TARRY_BASE_SECRETS_WORDS_H

#include <stdbool.h>
#include <stddef.h>

/* What a name says of its value. */
enum secrecy {
    SECRET_NEVER,
    SECRET_IF_RANDOM,   /* --sort-key */
    SECRET_IF_LONG,     /* --key */
    SECRET_UNLESS_DULL, /* --pass, which may count passes, and PWD */
    SECRET_ALWAYS,
};

/* No more of a value than this is needed to judge it. */
enum { SECRET_GLANCE = 64 };

/* `is_assigned` is false where only a blank parts the name from what may be its value. */
enum secrecy secret_name_says(const char *name, size_t length, bool is_assigned);
bool secret_value_fits(enum secrecy secrecy, const char *value, size_t length);
/* Whether the word has the shape of a well-known service's tokens. */
bool secret_is_token(const char *word, size_t length);
/* Whether the word is in a list of lower-case ones that blanks separate, in any letter case. */
bool secret_word_is(const char *word, size_t length, const char *list);

static inline bool secret_is_digit(char c)
{
    return '0' <= c && c <= '9';
}

/* Of ASCII, whatever the locale. */
static inline bool secret_is_alphanumeric(char c)
{
    return secret_is_digit(c) || ('a' <= (c | 0x20) && (c | 0x20) <= 'z');
}

#endif
