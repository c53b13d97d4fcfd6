/* Users' text made safe for a terminal, and numbers made readable. */
#ifndef TARRY_READER_SUPPORT_READABLE_H
#define TARRY_READER_SUPPORT_READABLE_H

#include <glib.h>
#include <stdint.h>

/* Functions that return char * allocate it; free it with g_free. */

/* Valid UTF-8 with nothing that a terminal acts on: control characters, marks that reorder text and
 * stray bytes become "\n", "\x1b" or "\u202e". */
char *text_printable(const char *text);
/* The columns that printable text takes. */
int text_width(const char *printable);
/* Printable and at most `width` columns wide: the middle gives way to "...". */
char *text_cut(const char *text, int width);
/* The same for a timer or function. What says least goes first: folders, the source position, the
 * return type, parameters, template arguments and outer namespaces. */
char *text_shorten_name(const char *name, int width);
/* As short as a name can be and still be known, for use in a sentence: "PairLJCut::compute". */
char *text_brief_name(const char *name);
/* The bytes of printable text that go on a line: up to the last blank that fits in `room` columns,
 * or all that fit of one word. A number stays with its unit. */
size_t text_line_length(const char *text, int room);
/* The part after the last slash. */
const char *text_file_name(const char *path);

/* Returned by value, so that printf("%s", text_time(t).text) needs no buffer. */
struct phrase {
    char text[96];
};

struct phrase text_time(double microseconds); /* "3.42 s", "15.0 ms", "2h 05m" */
struct phrase text_bytes(double bytes);       /* "512 B", "1.50 MiB" */
struct phrase text_count(uint64_t count);     /* "1,234,567" */
struct phrase text_number(double value);      /* "0.125", "12.3 M" */
struct phrase text_share(double share);       /* "41.0%" for 0.41 */
struct phrase text_percent(double share);     /* "41%", for sentences */
/* "1 rank", "4 ranks" */
struct phrase text_counted(uint64_t count, const char *noun);
/* "rank 3", "ranks 0-3, 8", and for a long list "ranks 0, 2, 4 and 97 more". `numbers` ascend. */
struct phrase text_numbered(const char *noun, const uint32_t *numbers, size_t count);

/* Stands before every estimated time. */
#define ESTIMATE_MARK "~"

#endif
