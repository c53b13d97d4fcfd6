/* Tables for programs, as JSON and CSV. Rows are written as they come. */
#include "views/output/table_format.h"

#include <math.h>

/* `units` with a point before its last `decimals` digits. printf would take most of a large table's time. */
static struct phrase fixed_point(uint64_t units, int decimals)
{
    char reversed[32];
    int length = 0;
    for (; decimals && units % 10 == 0; decimals--)
        units /= 10;
    for (int place = 0; units || place <= decimals; place++, units /= 10) {
        if (place && place == decimals)
            reversed[length++] = '.';
        reversed[length++] = (char)('0' + units % 10);
    }
    struct phrase digits;
    for (int i = 0; i < length; i++)
        digits.text[i] = reversed[length - 1 - i];
    digits.text[length] = '\0';
    return digits;
}

/* Seconds and shares have twelve decimals; other numbers fifteen digits. */
static struct phrase for_programs(enum column_type type, const struct cell *cell)
{
    double value = cell->number;
    if (type == COLUMN_FLAG)
        return value ? (struct phrase){"true"} : (struct phrase){"false"};
    if (cell->kind == CELL_COUNT && type != COLUMN_TIME)
        return fixed_point(cell->count, 0);
    value = type == COLUMN_TIME ? value / 1e6 : value;
    if (value >= 0 && value < 1e15 && value == floor(value))
        return fixed_point((uint64_t)value, 0);
    if (value >= 0 && value < 1e3 && (type == COLUMN_TIME || type == COLUMN_SHARE))
        return fixed_point((uint64_t)llround(value * 1e12), 12);
    struct phrase digits;
    snprintf(digits.text, sizeof digits.text, "%.15g", value);
    return digits;
}

static void take_keyed_columns(struct table *table)
{
    for (size_t i = 0; i < table->column_count; i++)
        table->taken[i] = table->columns[i].key;
}

static bool open_json(struct table *table, const char *key)
{
    if (!key)
        return false;
    take_keyed_columns(table);
    json_begin_array(table->state = output_json(table->out), key);
    return true;
}

static void add_json(struct table *table, const struct cell *cell)
{
    struct json *json = table->state;
    const struct column *column = &table->columns[table->next_column];
    if (!table->row_started)
        json_begin_object(json, NULL);
    if (cell->kind == CELL_NUMBER || cell->kind == CELL_COUNT)
        json_literal(json, column->key, for_programs(column->type, cell).text);
    else
        json_text(json, column->key, cell->text);
}

static void end_json_row(struct table *table)
{
    json_end_object(table->state);
}

static void close_json(struct table *table)
{
    json_end_array(table->state);
}

const struct table_format json_tables = {open_json, add_json, end_json_row, close_json};

static bool open_csv(struct table *table, const char *key)
{
    struct output *out = table->out;
    if (!output_claim_table(out, key))
        return false;
    take_keyed_columns(table);
    const char *comma = "";
    for (size_t i = 0; i < table->column_count; i++) {
        if (!table->taken[i])
            continue;
        fputs(comma, out->file);
        csv_write_text(out->file, table->columns[i].key);
        comma = ",";
    }
    fputc('\n', out->file);
    return true;
}

static void add_csv(struct table *table, const struct cell *cell)
{
    FILE *file = table->out->file;
    if (table->row_started)
        fputc_unlocked(',', file);
    if (cell->kind == CELL_NUMBER || cell->kind == CELL_COUNT)
        fputs_unlocked(for_programs(table->columns[table->next_column].type, cell).text, file);
    else if (cell->text)
        csv_write_text(file, cell->text);
}

static void end_csv_row(struct table *table)
{
    fputc_unlocked('\n', table->out->file);
}

const struct table_format csv_tables = {open_csv, add_csv, end_csv_row, NULL};
