/* What a command prints, as text, JSON or CSV. A view makes the same calls for all three:
 * prose shows only in text, members only in JSON, and tables (table.h) in each. */
#ifndef TARRY_VIEWS_OUTPUT_OUTPUT_H
#define TARRY_VIEWS_OUTPUT_OUTPUT_H

#include "reader/support/readable.h"

#include <json-c/json.h>
#include <stdbool.h>
#include <stdio.h>

enum output_format { OUTPUT_TEXT, OUTPUT_JSON, OUTPUT_CSV };

enum style { STYLE_PLAIN, STYLE_BOLD, STYLE_DIM, STYLE_GOOD, STYLE_WARNING, STYLE_BAD };

struct output {
    FILE *file;
    enum output_format format;
    int width;             /* COLUMNS, else the terminal's, else 120 */
    bool colour;           /* only on a terminal, and never under NO_COLOR or TERM=dumb */
    bool unicode;          /* the locale shows box and block characters */
    bool full_names;       /* text never shortens a name */
    const char *csv_table; /* CSV holds one table: the one with this key, or by default the first */
    bool started;          /* something has been written */
};

struct output output_open(FILE *file, enum output_format format);
/* Ends the JSON object and flushes. Fails if anything could not be written. */
bool output_close(struct output *out, GError **error);

/* Text only. What is formatted is made printable, so users' names can be passed as they are. */

/* Bold, after a blank line. */
void output_heading(struct output *out, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Wrapped to the width. */
void output_line(struct output *out, enum style style, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* The same after a label such as " 1. ", which gets the style; later lines are indented to match. */
void output_item(struct output *out, enum style style, const char *label, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
/* For views that draw by themselves: printable text, with no wrapping and no newline. */
void output_styled(struct output *out, enum style style, const char *printable);

/* JSON only: a member of the one object that is printed. Takes over `value`; NULL is null. */
void output_member(struct output *out, const char *key, json_object *value);
/* Writes the key alone, for a value that the caller streams. */
void output_member_key(struct output *out, const char *key);

json_object *json_text(const char *text);       /* any bytes; NULL gives null */
json_object *json_number(double value);         /* NaN and infinities give null */
json_object *json_seconds(double microseconds); /* JSON and CSV give all times in seconds */
json_object *json_numbers(const uint32_t *numbers, size_t count);

/* json_text, written at once. */
void json_write_text(FILE *file, const char *text);
/* One CSV field, quoted if need be. Text that a spreadsheet would run gets a leading apostrophe. */
void csv_write_text(FILE *file, const char *text);

#endif
