/* One table for text, JSON, CSV and the page. Give the cells in reading order; a row ends with its last
 * column.
 *
 *     static const struct column columns[] = {
 *         {"name", "timer", COLUMN_NAME, 0}, {"seconds", "time", COLUMN_TIME, 0}};
 *     struct table *table = table_open(out, "timers", columns, G_N_ELEMENTS(columns));
 *     table_text(table, name);
 *     table_number(table, microseconds);
 *     table_close(table); */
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
    COLUMN_OPTIONAL = 1,    /* text drops it, rightmost first, rather than squeeze the names */
    COLUMN_SPARSE = 2,      /* text drops it if all its cells are empty */
    COLUMN_EXTRA = 4,       /* optional, and dropped before the others that are */
    COLUMN_WRAPS = 8,       /* for the last column of text: more lines instead of a cut */
    COLUMN_BLANK_ZERO = 16, /* text leaves a cell of 0 empty */
    COLUMN_NO_UNIT = 32,    /* text has a plain number: for counts that stand in for times */
};

struct column {
    const char *key;   /* in JSON and CSV; NULL for a column of text only */
    const char *title; /* in text; NULL for a column of JSON and CSV only */
    enum column_type type;
    unsigned flags;
};

struct table;

/* `key` names the array in JSON; NULL makes a table of text only, and text leaves out one with no titles.
 * `columns` outlives the table. */
struct table *table_open(struct output *out, const char *key, const struct column *columns, size_t count);
/* Text prints nothing for a table with no rows. */
void table_close(struct table *table);

/* NULL and NAN leave a cell empty, which is null in JSON. */
void table_text(struct table *table, const char *text);
void table_number(struct table *table, double value);
void table_count(struct table *table, uint64_t value); /* exact beyond 2^53 */
/* A number that people are told is an estimate, if it is. */
void table_figure(struct table *table, double value, bool estimated);
/* The name of a timer or sampled function, which the page colours by its TIMER_ flags. */
void table_timer(struct table *table, const char *name, uint32_t flags);
/* Ascending uint32_t, as in "0-3,8". Text stops after so many ranges. */
void table_ranks(struct table *table, const GArray *ranks, size_t most_in_text);

/* Whether the next cell is shown, for one that is costly to make. */
bool table_takes_cell(const struct table *table);

/* For the next cell, in text only. */
void table_style(struct table *table, enum style style);
/* Either string may be NULL; neither is ever shortened. They must last until the cell is given. */
void table_decorate(struct table *table, const char *before, const char *after);
/* Leaves it empty, where it would tell people nothing. */
void table_spare(struct table *table, bool spared);

#endif
