#include "views/html/page.h"

#include <math.h>
#include <string.h>

enum { LONG_TEXT = 1000, SHORT_TEXT = 40, TEXT_BUDGET = 1500000, NAMES_BUDGET = 2500000 };

#define NAMELESS "(a timer among too many to name)"

static json_object *text_within(struct page *page, const char *text, size_t most)
{
    size_t length = strnlen(text, most + 1);
    if (length > most)
        for (length = most; length > 0 && (text[length] & 0xc0) == 0x80;)
            length--;
    g_autofree char *cut = g_strdup_printf("%.*s%s", (int)length, text, text[length] ? "..." : "");
    g_autofree char *printable = text_printable(cut);
    for (const char *at = printable; *at; at++)
        page->text_bytes += *at == '<' ? sizeof "\\u003c" - 1 : *at == '"' || *at == '\\' ? 2 : 1;
    return json_object_new_string(printable);
}

json_object *page_text(struct page *page, const char *text)
{
    return text_within(page, text, page->text_bytes < TEXT_BUDGET ? LONG_TEXT : SHORT_TEXT);
}

json_object *page_sentence(struct page *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return text_within(page, text, LONG_TEXT);
}

json_object *page_place(struct page *page, const char *file, int line)
{
    g_autofree char *place = g_strdup_printf("%s:%d", text_file_name(file), line);
    return line ? page_text(page, place) : NULL;
}

json_object *page_name(struct page *page, const char *name, uint32_t flags)
{
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(page->name_ids, name));
    if (!count && page->text_bytes > NAMES_BUDGET) {
        name = NAMELESS;
        flags = 0;
        count = GPOINTER_TO_UINT(g_hash_table_lookup(page->name_ids, name));
    }
    if (!count) {
        page->text_bytes += sizeof "[\"\",null,\"work\"]";
        g_autofree char *brief = text_brief_name(name);
        const char *kind = flags & TIMER_IO                                 ? "io"
                           : flags & TIMER_MPI && !model_is_mpi_setup(name) ? "mpi"
                           : flags & (TIMER_IDLE | TIMER_MPI)               ? "idle"
                           : g_str_equal(name, IMAGE_ROOT_NAME)             ? "root"
                                                                            : "work";
        PAGE_ADD_ROW(page->names, page_text(page, name),
                     g_str_equal(brief, name) ? NULL : page_text(page, brief), json_text(kind));
        count = json_object_array_length(page->names);
        g_hash_table_insert(page->name_ids, g_strdup(name), GUINT_TO_POINTER(count));
    }
    return page_integer(count - 1);
}

json_object *page_number(double value)
{
    char digits[32];
    if (!isfinite(value))
        return NULL;
    if (fabs(value) < 0x1p53 && value == floor(value))
        return page_integer((int64_t)value);
    return json_object_new_double_s(value, g_ascii_formatd(digits, sizeof digits, "%.6g", value));
}

json_object *page_seconds(double microseconds)
{
    return page_number(microseconds / 1e6);
}

json_object *page_fail(struct page *page, GError *error)
{
    if (page->error)
        g_error_free(error);
    else
        page->error = error;
    return NULL;
}

size_t page_keep_largest(struct sortable *rows, size_t count, size_t most)
{
    order_sort(&(struct order){.key = SORT_TIME}, rows, count);
    return MIN(count, most);
}

json_object *page_bins(const struct model *model, uint32_t bin_size)
{
    json_object *bins = json_object_new_array();
    for (uint32_t first = 0; first < model->rank_count; first += bin_size)
        PAGE_ADD_ROW(bins, page_integer(model->ranks[first].rank),
                     page_integer(model->ranks[MIN(first + bin_size, model->rank_count) - 1].rank));
    return bins;
}

json_object *page_array(json_object *const *items, size_t count)
{
    json_object *array = json_object_new_array_ext((int)count);
    for (size_t i = 0; i < count; i++)
        json_object_array_add(array, items[i]);
    return array;
}

json_object *page_object(const struct page_member *members, size_t count)
{
    json_object *object = json_object_new_object();
    for (size_t i = 0; i < count; i++)
        json_object_object_add(object, members[i].key, members[i].value);
    return object;
}

json_object *page_table(const char *columns, json_object *rows, int sorted, size_t omitted)
{
    if (json_object_array_length(rows) == 0) {
        json_object_put(rows);
        return NULL;
    }
    json_object *described = json_object_new_array();
    g_auto(GStrv) each = g_strsplit(columns, "|", 0);
    for (char **column = each; *column; column++) {
        char *colon = strrchr(*column, ':');
        *colon = '\0';
        PAGE_ADD_ROW(described, json_text(*column), json_text(colon + 1));
    }
    return PAGE_OBJECT({"columns", described}, {"rows", rows}, {"sorted", page_integer(sorted)},
                       {"omitted", page_integer((int64_t)omitted)});
}
