#include "views/output/table.h"

#include <math.h>
#include <string.h>

enum { GAP = 2, BAR_WIDTH = 10, COMFORTABLE_WIDTH = 32, LEAST_WIDTH = 8, HIDDEN = -1 };

struct cell {
    const char *before, *text, *after;
    enum style style;
};

struct table {
    struct output *out;
    const struct column *columns;
    size_t column_count, next_column, rows;
    bool shown, row_started;
    char **labels; /* JSON only: each key, quoted and with its colon */
    GArray *cells; /* text only, the titles first */
    GStringChunk *strings;
    struct cell next;
};

static const struct cell empty_cell = {"", "", "", STYLE_PLAIN};

static bool holds_text(const struct column *column)
{
    return column->type == COLUMN_TEXT || column->type == COLUMN_NAME;
}

static const char *keep(struct table *table, const char *text)
{
    if (!text || !*text)
        return "";
    g_autofree char *printable = text_printable(text);
    return g_string_chunk_insert(table->strings, printable);
}

static bool wants_cell(const struct table *table)
{
    const struct column *column = &table->columns[table->next_column];
    return table->shown && (table->out->format == OUTPUT_TEXT ? column->title : column->key);
}

static void begin_field(struct table *table)
{
    FILE *file = table->out->file;
    if (table->out->format == OUTPUT_JSON) {
        fputs_unlocked(table->row_started ? ", " : table->rows ? ",\n  {" : "\n  {", file);
        fputs_unlocked(table->labels[table->next_column], file);
    } else if (table->row_started) {
        fputc_unlocked(',', file);
    }
    table->row_started = true;
}

static void end_cell(struct table *table)
{
    if (table->cells)
        g_array_append_val(table->cells, table->next);
    table->next = empty_cell;
    if (++table->next_column < table->column_count)
        return;
    if (table->row_started)
        fputc(table->out->format == OUTPUT_JSON ? '}' : '\n', table->out->file);
    table->row_started = false;
    table->next_column = 0;
    table->rows++;
}

static char **json_labels(const struct column *columns, size_t count)
{
    char **labels = g_new0(char *, count + 1);
    for (size_t i = 0; i < count; i++) {
        json_object *key = json_text(columns[i].key);
        labels[i] =
            g_strconcat(json_object_to_json_string_ext(key, JSON_C_TO_STRING_NOSLASHESCAPE), ": ", NULL);
        json_object_put(key);
    }
    return labels;
}

struct table *table_open(struct output *out, const char *key, const struct column *columns, size_t count)
{
    struct table *table = g_new(struct table, 1);
    *table = (struct table){.out = out, .columns = columns, .column_count = count, .next = empty_cell};
    if (out->format == OUTPUT_TEXT) {
        table->shown = true;
        table->cells = g_array_new(FALSE, FALSE, sizeof(struct cell));
        table->strings = g_string_chunk_new(4096);
        for (size_t i = 0; i < count; i++) {
            table->next = (struct cell){"", keep(table, columns[i].title), "", STYLE_DIM};
            end_cell(table);
        }
    } else if (key && out->format == OUTPUT_JSON) {
        table->shown = true;
        table->labels = json_labels(columns, count);
        output_member_key(out, key);
        fputc('[', out->file);
    } else if (key && !out->started && (!out->csv_table || strcmp(key, out->csv_table) == 0)) {
        table->shown = out->started = true;
        for (size_t i = 0; i < count; i++)
            table_text(table, columns[i].key);
    }
    table->rows = 0;
    return table;
}

void table_style(struct table *table, enum style style)
{
    table->next.style = style;
}

void table_decorate(struct table *table, const char *before, const char *after)
{
    if (table->cells && wants_cell(table)) {
        table->next.before = keep(table, before);
        table->next.after = keep(table, after);
    }
}

void table_text(struct table *table, const char *text)
{
    if (wants_cell(table) && table->cells) {
        table->next.text = keep(table, text);
    } else if (wants_cell(table)) {
        begin_field(table);
        if (table->out->format == OUTPUT_JSON)
            json_write_text(table->out->file, text);
        else if (text)
            csv_write_text(table->out->file, text);
    }
    end_cell(table);
}

static struct phrase bar(double share, bool unicode)
{
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    struct phrase drawn = {""};
    int length = (int)lround(CLAMP(share, 0, 1) * BAR_WIDTH * 8);
    for (int i = 0; i < (unicode ? length : length + 4) / 8; i++)
        g_strlcat(drawn.text, unicode ? "█" : "#", sizeof drawn.text);
    g_strlcat(drawn.text, unicode ? eighths[length % 8] : "", sizeof drawn.text);
    return drawn;
}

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
static struct phrase for_programs(enum column_type type, double value)
{
    if (type == COLUMN_FLAG)
        return value ? (struct phrase){"true"} : (struct phrase){"false"};
    value = type == COLUMN_TIME ? value / 1e6 : value;
    if (value >= 0 && value < 1e15 && value == floor(value))
        return fixed_point((uint64_t)value, 0);
    if (value >= 0 && value < 1e3 && (type == COLUMN_TIME || type == COLUMN_SHARE))
        return fixed_point((uint64_t)llround(value * 1e12), 12);
    struct phrase digits;
    snprintf(digits.text, sizeof digits.text, "%.15g", value);
    return digits;
}

static struct phrase for_people(enum column_type type, double value, bool unicode)
{
    switch (type) {
    case COLUMN_COUNT:
        return value >= 0 && value < 1e19 && (value >= 100 || value == floor(value))
                   ? text_count((uint64_t)round(value))
                   : text_number(value);
    case COLUMN_TIME:
        return text_time(value);
    case COLUMN_BYTES:
        return text_bytes(value);
    case COLUMN_SHARE:
        return text_share(value);
    case COLUMN_NUMBER:
        return text_number(value);
    case COLUMN_FLAG:
        return value ? (struct phrase){"yes"} : (struct phrase){""};
    case COLUMN_BAR:
        return bar(value, unicode);
    default:
        return for_programs(type, value);
    }
}

static void add_digits(struct table *table, const char *digits)
{
    begin_field(table);
    fputs_unlocked(digits, table->out->file);
    end_cell(table);
}

void table_number(struct table *table, double value)
{
    enum column_type type = table->columns[table->next_column].type;
    if (!wants_cell(table) || !isfinite(value))
        table_text(table, NULL);
    else if (table->cells)
        table_text(table, for_people(type, value, table->out->unicode).text);
    else
        add_digits(table, for_programs(type, value).text);
}

void table_count(struct table *table, uint64_t value)
{
    enum column_type type = table->columns[table->next_column].type;
    if (!wants_cell(table) || table->cells || type == COLUMN_TIME || type == COLUMN_FLAG)
        table_number(table, (double)value);
    else
        add_digits(table, fixed_point(value, 0).text);
}

static const struct cell *cell_at(const struct table *table, size_t row, size_t column)
{
    return &g_array_index(table->cells, struct cell, row * table->column_count + column);
}

static int decoration_width(const struct cell *cell)
{
    return text_width(cell->before) + text_width(cell->after);
}

static int natural_width(const struct table *table, size_t column)
{
    int widest = 0;
    for (size_t row = 1; row <= table->rows; row++) {
        const struct cell *cell = cell_at(table, row, column);
        widest = MAX(widest, decoration_width(cell) + text_width(cell->text));
    }
    if (!table->columns[column].title || (!widest && table->columns[column].flags & COLUMN_SPARSE))
        return HIDDEN;
    return MAX(widest, text_width(cell_at(table, 0, column)->text));
}

/* Of a row, if no column of text is wider than `cap`. */
static long total_width(const struct table *table, const int *widths, int cap)
{
    long total = -GAP;
    for (size_t i = 0; i < table->column_count; i++)
        if (widths[i] != HIDDEN)
            total += GAP + (holds_text(&table->columns[i]) ? MIN(widths[i], cap) : widths[i]);
    return total;
}

static void drop_columns(const struct table *table, int *widths, enum column_flag flag)
{
    for (size_t i = table->column_count; i-- > 0;)
        if (table->columns[i].flags & flag &&
            total_width(table, widths, COMFORTABLE_WIDTH) > table->out->width)
            widths[i] = HIDDEN;
}

static void fit_widths(const struct table *table, int *widths)
{
    int room = table->out->width, cap = room;
    drop_columns(table, widths, COLUMN_EXTRA);
    drop_columns(table, widths, COLUMN_OPTIONAL);
    for (size_t i = table->column_count; i-- > 1;)
        if (!holds_text(&table->columns[i]) && total_width(table, widths, LEAST_WIDTH) > room)
            widths[i] = HIDDEN;
    while (cap > 1 && total_width(table, widths, cap) > room)
        cap--;
    for (size_t i = 0; i < table->column_count; i++)
        if (holds_text(&table->columns[i]))
            widths[i] = MIN(widths[i], cap);
}

static char *fitted(const struct cell *cell, enum column_type type, int width)
{
    int room = MAX(width - decoration_width(cell), LEAST_WIDTH);
    g_autofree char *text = text_width(cell->text) <= room ? g_strdup(cell->text)
                            : type == COLUMN_NAME          ? text_shorten_name(cell->text, room)
                                                           : text_cut(cell->text, room);
    g_autofree char *whole = g_strconcat(cell->before, text, cell->after, NULL);
    return text_cut(whole, width);
}

static void print_wrapped(const struct table *table, const struct cell *cell, int blanks, int indent,
                          int width)
{
    for (const char *rest = cell->text; *rest; blanks = indent) {
        size_t length = text_line_length(rest, width);
        g_autofree char *line = g_strndup(rest, length);
        fprintf(table->out->file, "%s%*s", rest == cell->text ? "" : "\n", blanks, "");
        output_styled(table->out, cell->style, line);
        rest += length + strspn(rest + length, " ");
    }
}

static void print_row(const struct table *table, size_t row, const int *widths)
{
    int blanks = 0; /* owed, so that no line ends in any */
    int indent = 0;
    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];
        const struct cell *cell = cell_at(table, row, i);
        if (widths[i] == HIDDEN)
            continue;
        if (column->flags & COLUMN_WRAPS) {
            print_wrapped(table, cell, blanks, indent, widths[i]);
            break;
        }
        indent += widths[i] + GAP;
        g_autofree char *text = fitted(cell, column->type, widths[i]);
        int spare = widths[i] - text_width(text);
        bool left = holds_text(column) || column->type == COLUMN_BAR;
        blanks += left ? 0 : spare;
        if (*text) {
            fprintf(table->out->file, "%*s", blanks, "");
            output_styled(table->out, cell->style, text);
            blanks = 0;
        }
        blanks += GAP + (left ? spare : 0);
    }
    fputc('\n', table->out->file);
}

static void print_text(const struct table *table)
{
    int *widths = g_new(int, table->column_count);
    for (size_t i = 0; i < table->column_count; i++)
        widths[i] = natural_width(table, i);
    if (!table->out->full_names)
        fit_widths(table, widths);
    for (size_t row = 0; row <= table->rows; row++)
        print_row(table, row, widths);
    g_free(widths);
}

void table_close(struct table *table)
{
    g_assert(table->next_column == 0);
    if (table->cells) {
        if (table->rows)
            print_text(table);
        g_array_unref(table->cells);
        g_string_chunk_free(table->strings);
    } else if (table->shown && table->out->format == OUTPUT_JSON) {
        fputs(table->rows ? "\n]" : "]", table->out->file);
    }
    g_strfreev(table->labels);
    g_free(table);
}
