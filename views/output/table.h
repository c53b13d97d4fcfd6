/* One table for text, JSON and CSV. Give the cells in reading order; a row ends with its last column.
 *
 *     static const struct column columns[] = {
 *         {"name", "timer", COLUMN_NAME, 0}, {"seconds", "time", COLUMN_TIME, 0}};
 *     struct table *table = table_open(out, "timers", columns, G_N_ELEMENTS(columns));
 *     table_text(table, name);
 *     table_number(table, microseconds);
 *     table_close(table);
 *
 * JSON and CSV rows are written as they come; text is kept until the widths are known. */
#ifndef TARRY_VIEWS_OUTPUT_TABLE_H
#define TARRY_VIEWS_OUTPUT_TABLE_H

#include "views/output/output.h"

enum column_type {
    /* Filled by table_text. In a narrow terminal the widest of these give way first. */
    COLUMN_TEXT,
    COLUMN_NAME, /* a timer or function: see text_shorten_name */
    /* Filled by table_number or table_count. */
    COLUMN_INTEGER, /* a rank, a tag, a line */
    COLUMN_COUNT,
    COLUMN_TIME, /* given in microseconds; JSON and CSV have seconds */
    COLUMN_BYTES,
    COLUMN_SHARE, /* from 0 to 1; text has percent */
    COLUMN_NUMBER,
    COLUMN_FLAG, /* true or false */
    COLUMN_BAR,  /* a share, drawn as a bar */
};

enum column_flag {
    COLUMN_OPTIONAL = 1, /* text drops it, rightmost first, rather than squeeze the names */
    COLUMN_SPARSE = 2,   /* text drops it if all its cells are empty */
    COLUMN_EXTRA = 4,    /* optional, and dropped before the others that are */
    COLUMN_WRAPS = 8,    /* for the last column of text: more lines instead of a cut */
};

struct column {
    const char *key;   /* in JSON and CSV; NULL for a column of text only */
    const char *title; /* in text; NULL for a column of JSON and CSV only */
    enum column_type type;
    unsigned flags;
};

struct table;

/* `key` names the array in JSON; NULL makes a table of text only. `columns` outlives the table. */
struct table *table_open(struct output *out, const char *key, const struct column *columns, size_t count);
/* Text prints nothing for a table with no rows. */
void table_close(struct table *table);

/* NULL and NAN leave a cell empty, which is null in JSON. */
void table_text(struct table *table, const char *text);
void table_number(struct table *table, double value);
void table_count(struct table *table, uint64_t value); /* exact beyond 2^53 */

/* For the next cell, in text only. Either string may be NULL; neither is ever shortened. */
void table_style(struct table *table, enum style style);
void table_decorate(struct table *table, const char *before, const char *after);

#endif
