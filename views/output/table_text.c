/* Tables for people. The cells are kept until the widths are known. */
#include "views/output/table_format.h"

#include <math.h>
#include <string.h>

enum { GAP = 2, BAR_WIDTH = 10, COMFORTABLE_WIDTH = 32, LEAST_WIDTH = 8, HIDDEN = -1 };

struct text_cell {
    const char *before, *text, *after;
    enum style style;
};

struct kept_cells {
    GArray *cells; /* of every column, the titles first */
    GStringChunk *strings;
};

static const struct text_cell empty_cell = {"", "", "", STYLE_PLAIN};

static bool holds_text(const struct column *column)
{
    return column->type == COLUMN_TEXT || column->type == COLUMN_NAME;
}

static const char *keep(struct kept_cells *kept, const char *text)
{
    if (!text || !*text)
        return "";
    g_autofree char *printable = text_printable(text);
    return g_string_chunk_insert(kept->strings, printable);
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
        break;
    }
    struct phrase digits;
    snprintf(digits.text, sizeof digits.text, "%.15g", value);
    return digits;
}

static struct text_cell *cell_at(const struct table *table, size_t row, size_t column)
{
    const struct kept_cells *kept = table->state;
    return &g_array_index(kept->cells, struct text_cell, row * table->column_count + column);
}

static void add_empty_row(struct table *table)
{
    struct kept_cells *kept = table->state;
    for (size_t i = 0; i < table->column_count; i++)
        g_array_append_vals(kept->cells, &empty_cell, 1);
}

static bool open_text(struct table *table, const char *key G_GNUC_UNUSED)
{
    bool has_titles = false;
    for (size_t i = 0; i < table->column_count; i++)
        has_titles |= table->taken[i] = table->columns[i].title;
    if (!has_titles)
        return false;
    struct kept_cells *kept = table->state = g_new(struct kept_cells, 1);
    *kept =
        (struct kept_cells){g_array_new(FALSE, FALSE, sizeof(struct text_cell)), g_string_chunk_new(4096)};
    add_empty_row(table);
    for (size_t i = 0; i < table->column_count; i++)
        *cell_at(table, 0, i) = (struct text_cell){"", keep(kept, table->columns[i].title), "", STYLE_DIM};
    return true;
}

static void add_text(struct table *table, const struct cell *cell)
{
    struct kept_cells *kept = table->state;
    const struct column *column = &table->columns[table->next_column];
    bool is_number = cell->kind == CELL_NUMBER || cell->kind == CELL_COUNT;
    if (!table->row_started)
        add_empty_row(table);
    if (cell->spared || (is_number && cell->number == 0 && column->flags & COLUMN_BLANK_ZERO))
        return;
    enum column_type type = column->flags & COLUMN_NO_UNIT ? COLUMN_NUMBER : column->type;
    *cell_at(table, table->rows + 1, table->next_column) =
        (struct text_cell){is_number && cell->estimated ? ESTIMATE_MARK : keep(kept, cell->before),
                           is_number ? keep(kept, for_people(type, cell->number, table->out->unicode).text)
                                     : keep(kept, cell->text),
                           keep(kept, cell->after), cell->style};
}

static int decoration_width(const struct text_cell *cell)
{
    return text_width(cell->before) + text_width(cell->after);
}

static int natural_width(const struct table *table, size_t column)
{
    int widest = 0;
    for (size_t row = 1; row <= table->rows; row++) {
        const struct text_cell *cell = cell_at(table, row, column);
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

static char *fitted(const struct text_cell *cell, enum column_type type, int width)
{
    int room = MAX(width - decoration_width(cell), LEAST_WIDTH);
    g_autofree char *text = text_width(cell->text) <= room ? g_strdup(cell->text)
                            : type == COLUMN_NAME          ? text_shorten_name(cell->text, room)
                                                           : text_cut(cell->text, room);
    g_autofree char *whole = g_strconcat(cell->before, text, cell->after, NULL);
    return text_cut(whole, width);
}

static void print_wrapped(const struct table *table, const struct text_cell *cell, int blanks, int indent,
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
        const struct text_cell *cell = cell_at(table, row, i);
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

static void close_text(struct table *table)
{
    struct kept_cells *kept = table->state;
    if (table->rows)
        print_text(table);
    g_array_unref(kept->cells);
    g_string_chunk_free(kept->strings);
    g_free(kept);
}

const struct table_format text_tables = {open_text, add_text, NULL, close_text};
