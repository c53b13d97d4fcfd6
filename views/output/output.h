/* What a command prints, as text, JSON or CSV. A view makes the same calls for all three:
 * prose shows only in text, members (json.h) only in JSON, and tables (table.h) in each. */
#ifndef TARRY_VIEWS_OUTPUT_OUTPUT_H
#define TARRY_VIEWS_OUTPUT_OUTPUT_H

#include "reader/support/readable.h"
#include "views/output/json.h"

#include <stdbool.h>
#include <stdio.h>

enum output_format {
    OUTPUT_TEXT,
    OUTPUT_JSON,
    OUTPUT_CSV,
    OUTPUT_PAGE, /* one table, for the web page: see views/html/table.h */
};

enum style { STYLE_PLAIN, STYLE_BOLD, STYLE_DIM, STYLE_GOOD, STYLE_WARNING, STYLE_BAD };

struct output {
    FILE *file;
    enum output_format format;
    int width;             /* COLUMNS, else the terminal's, else 120 */
    bool colour;           /* only on a terminal, and never under NO_COLOR or TERM=dumb */
    bool unicode;          /* the locale shows box and block characters */
    bool full_names;       /* text never shortens a name */
    const char *table_key; /* CSV and the page hold one table: the one with this key, or else the first */
    bool started;          /* something has been written */
    struct json json;      /* see output_json */
    const struct table_format *page_tables;
};

struct output output_open(FILE *file, enum output_format format);
/* Ends the JSON object and flushes. Fails if anything could not be written. */
bool output_close(struct output *out, GError **error);

/* Names the table that CSV holds, unless the user has. */
void output_main_table(struct output *out, const char *key);
/* For formats that hold one table: true once, for that one. */
bool output_claim_table(struct output *out, const char *key);
/* For order_limit: text stops at `rows` unless the user says otherwise, and the other formats have all. */
size_t output_usual_rows(const struct output *out, size_t rows);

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

/* The writer of the members of the one object that is printed, which the first call begins with its
 * version. NULL, which json.h's calls accept, in the other formats. */
struct json *output_json(struct output *out);

/* One CSV field, quoted if need be. Text that a spreadsheet would run gets a leading apostrophe. */
void csv_write_text(FILE *file, const char *text);

#endif
