/* What the parts of the page share while its data is put together. */
#ifndef TARRY_VIEWS_HTML_PAGE_H
#define TARRY_VIEWS_HTML_PAGE_H

#include "analyses/report.h"
#include "views/html/html.h"
#include "views/order.h"
#include "views/output/output.h"

struct page {
    const struct model *model;
    const struct filter *filter;
    const struct order *order;
    struct report report;
    json_object *data;    /* an object with a member for each part that has something to show */
    json_object *names;   /* see page_name */
    GHashTable *name_ids; /* one more than each name's place there */
    size_t text_bytes;
    bool
        may_have_flows; /* graphs or pipelines; page_ranks clears it if it sees none, which saves two walks */
    GError *error;      /* the first */
};

/* Each part returns its member, or NULL. */
json_object *page_timers(struct page *page);
json_object *page_functions(struct page *page);
json_object *page_call_sites(struct page *page);
json_object *page_files(struct page *page);
json_object *page_events(struct page *page);
json_object *page_flame(struct page *page);
json_object *page_ranks(struct page *page);
json_object *page_matrix(struct page *page);
json_object *page_placement(struct page *page);
json_object *page_timeline(struct page *page, struct time_window window);
json_object *page_graphs(struct page *page);
json_object *page_frames(struct page *page);
json_object *page_run(struct page *page);
json_object *page_efficiencies(struct page *page);
json_object *page_findings(struct page *page); /* last: it names what the walks found wrong */

/* Writes the whole file. */
void page_write(FILE *file, json_object *data);

/* Users' text, made printable. It is cut if long, and sooner once the page has much text. */
json_object *page_text(struct page *page, const char *text);
json_object *page_sentence(struct page *page, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* "comm.c:512", or null without a line. */
json_object *page_place(struct page *page, const char *file, int line);
/* The number by which the page knows a timer or function. `flags` are its TIMER_ bits. */
json_object *page_name(struct page *page, const char *name, uint32_t flags);
/* To six digits; null for NAN. */
json_object *page_number(double value);
json_object *page_seconds(double microseconds);
/* Keeps the first error, and returns NULL. */
json_object *page_fail(struct page *page, GError *error);

/* Sorts the rows by their SORT_TIME, and returns how many to keep. */
size_t page_keep_largest(struct sortable *rows, size_t count, size_t most);

/* Ranks as columns: the model's, in at most `most` equal bins. */
static inline uint32_t page_bin_size(const struct model *model, uint32_t most)
{
    return (model->rank_count + most - 1) / most;
}

/* The first and last rank of each bin. */
json_object *page_bins(const struct model *model, uint32_t bin_size);

struct page_member {
    const char *key;
    json_object *value;
};

json_object *page_array(json_object *const *items, size_t count);
json_object *page_object(const struct page_member *members, size_t count);
/* For page/table.js. `columns` is "title:kind|title:kind"; the rows fall by column `sorted`, or -1. */
json_object *page_table(const char *columns, json_object *rows, int sorted, size_t omitted);

/* sizeof does not evaluate its copy of the arguments. */
#define PAGE_LIST(type, ...) (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}) / sizeof(type)
#define PAGE_ARRAY(...) page_array(PAGE_LIST(json_object *, __VA_ARGS__))
#define PAGE_OBJECT(...) page_object(PAGE_LIST(struct page_member, __VA_ARGS__))
#define PAGE_ADD_ROW(rows, ...) json_object_array_add(rows, PAGE_ARRAY(__VA_ARGS__))

static inline json_object *page_integer(int64_t value)
{
    return json_object_new_int64(value);
}

#endif
