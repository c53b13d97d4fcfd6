/* What a format of tables provides, and what it is given. Views need only table.h. */
#ifndef TARRY_VIEWS_OUTPUT_TABLE_FORMAT_H
#define TARRY_VIEWS_OUTPUT_TABLE_FORMAT_H

#include "views/output/table.h"

enum cell_kind { CELL_EMPTY, CELL_TEXT, CELL_TIMER, CELL_NUMBER, CELL_COUNT };

/* Its strings last only while it is being added. */
struct cell {
    enum cell_kind kind;
    const char *text;     /* of CELL_TEXT and CELL_TIMER */
    uint32_t timer_flags; /* of CELL_TIMER */
    double number;        /* of CELL_NUMBER and CELL_COUNT; finite */
    uint64_t count;       /* of CELL_COUNT */
    bool estimated, spared;
    enum style style;
    const char *before, *after;
};

struct table {
    struct output *out;
    const struct column *columns;
    size_t column_count, next_column, rows;
    const struct table_format *format; /* NULL if the table is not shown */
    bool *taken;                       /* by column: the format wants its cells */
    void *state;                       /* the format's own */
    bool row_started;                  /* the format has had a cell of this row */
    struct cell next;
};

struct table_format {
    /* Sets `taken`. After false, which leaves the table out, nothing else is called. */
    bool (*open)(struct table *table, const char *key);
    /* The cell of `next_column`, if that is taken. */
    void (*add)(struct table *table, const struct cell *cell);
    /* These two may be NULL. */
    void (*end_row)(struct table *table);
    void (*close)(struct table *table);
};

extern const struct table_format text_tables, json_tables, csv_tables;

#endif
