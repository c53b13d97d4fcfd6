/* Small jobs on C strings, for the code that cannot use GLib. None allocates or reads the locale. */
#ifndef TARRY_BASE_TEXT_H
#define TARRY_BASE_TEXT_H

#include <stdbool.h>
#include <string.h>

static inline bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* Whether the first `length` bytes of `word` are in a list that blanks separate. */
static inline bool is_listed_n(const char *word, size_t length, const char *list)
{
    while (*list) {
        size_t listed = strcspn(list, " ");
        if (listed == length && strncmp(list, word, length) == 0)
            return true;
        list += listed + strspn(list + listed, " ");
    }
    return false;
}

static inline bool is_listed(const char *word, const char *list)
{
    return is_listed_n(word, strlen(word), list);
}

/* Cuts the blanks at the end, and returns what follows those at the start. */
static inline char *trim(char *text)
{
    static const char blanks[] = " \t\f\v";
    text += strspn(text, blanks);
    for (size_t length = strlen(text); length && strchr(blanks, text[length - 1]);)
        text[--length] = '\0';
    return text;
}

/* Cuts the next line off `*rest`, at LF, CRLF or CR, and returns it without a byte order mark: files
 * that were joined have one in the middle too. */
static inline char *take_line(char **rest)
{
    static const char mark[] = "\xef\xbb\xbf";
    char *line = *rest + (starts_with(*rest, mark) ? strlen(mark) : 0), *end = line + strcspn(line, "\r\n");
    *rest = end + (starts_with(end, "\r\n") ? 2 : *end != '\0');
    *end = '\0';
    return line;
}

#endif
