/* Hands each cell to the output's format. */
#include "views/output/table_format.h"

#include "reader/runs/filter.h"

#include <math.h>

struct table *table_open(struct output *out, const char *key, const struct column *columns, size_t count)
{
    static const struct table_format *const formats[] = {
        [OUTPUT_TEXT] = &text_tables, [OUTPUT_JSON] = &json_tables, [OUTPUT_CSV] = &csv_tables};
    const struct table_format *format = out->format == OUTPUT_PAGE ? out->page_tables : formats[out->format];
    struct table *table = g_new(struct table, 1);
    *table =
        (struct table){.out = out, .columns = columns, .column_count = count, .taken = g_new0(bool, count)};
    table->format = format->open(table, key) ? format : NULL;
    return table;
}

void table_close(struct table *table)
{
    g_assert(table->next_column == 0);
    if (table->format && table->format->close)
        table->format->close(table);
    g_free(table->taken);
    g_free(table);
}

bool table_takes_cell(const struct table *table)
{
    return table->format && table->taken[table->next_column];
}

static void add_cell(struct table *table, enum cell_kind kind)
{
    table->next.kind = kind;
    if (table_takes_cell(table)) {
        table->format->add(table, &table->next);
        table->row_started = true;
    }
    table->next = (struct cell){0};
    if (++table->next_column < table->column_count)
        return;
    if (table->format && table->format->end_row)
        table->format->end_row(table);
    table->row_started = false;
    table->next_column = 0;
    table->rows++;
}

void table_text(struct table *table, const char *text)
{
    table->next.text = text;
    add_cell(table, text ? CELL_TEXT : CELL_EMPTY);
}

void table_timer(struct table *table, const char *name, uint32_t flags)
{
    table->next.text = name;
    table->next.timer_flags = flags;
    add_cell(table, CELL_TIMER);
}

void table_ranks(struct table *table, const GArray *ranks, size_t most_in_text)
{
    g_autofree char *list = number_list_text((const uint32_t *)ranks->data, ranks->len,
                                             table->format == &text_tables ? most_in_text : SIZE_MAX);
    table_text(table, ranks->len ? list : NULL);
}

void table_number(struct table *table, double value)
{
    table->next.number = value;
    add_cell(table, isfinite(value) ? CELL_NUMBER : CELL_EMPTY);
}

void table_figure(struct table *table, double value, bool estimated)
{
    table->next.estimated = estimated;
    table_number(table, value);
}

void table_count(struct table *table, uint64_t value)
{
    table->next.number = (double)value;
    table->next.count = value;
    add_cell(table, CELL_COUNT);
}

void table_style(struct table *table, enum style style)
{
    table->next.style = style;
}

void table_decorate(struct table *table, const char *before, const char *after)
{
    table->next.before = before;
    table->next.after = after;
}

void table_spare(struct table *table, bool spared)
{
    table->next.spared = spared;
}
