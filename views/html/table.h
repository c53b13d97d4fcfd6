/* The commands' tables in the page, for page/table.js. The page picks columns, and a view prints:
 *
 *     struct page_table table;
 *     PAGE_TABLE_OPEN(&table, page, "files", "files", {"path", "File"}, {"seconds", "Time"});
 *     size_t omitted = view_files(&table.out, model, order);
 *     page_table_close(&table, "seconds", omitted); */
#ifndef TARRY_VIEWS_HTML_TABLE_H
#define TARRY_VIEWS_HTML_TABLE_H

#include "views/html/page.h"

struct page_column {
    /* A column of text only goes by its title, and takes precedence over a key of that name. */
    const char *key;
    const char *title; /* NULL leaves the column out */
};

struct page_table {
    struct output out; /* first: the format finds the rest through it */
    struct page *page;
    const struct page_column *picks;
    size_t pick_count;
    GArray *shown;  /* the columns in the page's order, each with its cell of the current row */
    bool estimated; /* the current row has an estimate */
};

/* Begins the page's `member`, for the view's table with `key`. With no `picks` it has the columns of
 * the text. `picks` lasts until the table is closed. */
void page_table_open(struct page_table *table, struct page *page, const char *member, const char *key,
                     const struct page_column *picks, size_t pick_count);
/* The rows fell by the column `sorted`, or NULL. */
void page_table_close(struct page_table *table, const char *sorted, size_t omitted);

/* sizeof does not evaluate its copy of the arguments. */
#define PAGE_TABLE_OPEN(table, page, member, key, ...)                             \
    page_table_open(table, page, member, key, (struct page_column[]){__VA_ARGS__}, \
                    sizeof((struct page_column[]){__VA_ARGS__}) / sizeof(struct page_column))

#endif
