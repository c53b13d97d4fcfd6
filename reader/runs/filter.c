#include "reader/runs/filter.h"

#include "reader/support/problems.h"

#include <string.h>

struct range {
    uint32_t first, last;
};

static void add_range(GArray **ranges, struct range range)
{
    if (!*ranges)
        *ranges = g_array_new(false, false, sizeof range);
    g_array_append_val(*ranges, range);
}

static bool read_number(char *text, uint32_t *number)
{
    guint64 value = 0;
    bool valid = g_ascii_string_to_unsigned(g_strstrip(text), 10, 0, UINT32_MAX, &value, NULL);
    *number = (uint32_t)value;
    return valid;
}

static bool read_range(char *text, struct range *range)
{
    char *dash = strchr(text, '-');
    if (dash)
        *dash = '\0';
    return read_number(text, &range->first) && read_number(dash ? dash + 1 : text, &range->last) &&
           range->first <= range->last;
}

static bool add_list(GArray **ranges, const char *list, const char *what, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(list, ",", -1);
    char **part = parts;
    for (struct range range; *part && read_range(*part, &range); part++)
        add_range(ranges, range);
    return (*list && !*part) || read_fail(error, "'%s' is no list of %s, such as 0-3,8", list, what);
}

bool filter_add_ranks(struct filter *filter, const char *list, GError **error)
{
    return add_list(&filter->ranks, list, "ranks", error);
}

void filter_add_rank(struct filter *filter, uint32_t rank)
{
    add_range(&filter->ranks, (struct range){rank, rank});
}

bool filter_add_threads(struct filter *filter, const char *list, GError **error)
{
    return add_list(&filter->threads, list, "threads", error);
}

static void add_pattern(GPtrArray **patterns, char *pattern)
{
    if (!*patterns)
        *patterns = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(*patterns, pattern);
}

void filter_add_group(struct filter *filter, const char *pattern)
{
    add_pattern(&filter->groups, g_ascii_strdown(pattern, -1));
}

void filter_add_name(struct filter *filter, const char *pattern)
{
    add_pattern(&filter->names, g_strdup(pattern));
}

void filter_clear(struct filter *filter)
{
    g_clear_pointer(&filter->ranks, g_array_unref);
    g_clear_pointer(&filter->threads, g_array_unref);
    g_clear_pointer(&filter->groups, g_ptr_array_unref);
    g_clear_pointer(&filter->names, g_ptr_array_unref);
}

static bool in_ranges(const GArray *ranges, uint32_t number)
{
    for (guint i = 0; ranges && i < ranges->len; i++) {
        struct range range = g_array_index(ranges, struct range, i);
        if (range.first <= number && number <= range.last)
            return true;
    }
    return !ranges;
}

bool filter_takes_rank(const struct filter *filter, uint32_t rank)
{
    return !filter || in_ranges(filter->ranks, rank);
}

bool filter_takes_thread(const struct filter *filter, uint32_t thread)
{
    return !filter || in_ranges(filter->threads, thread);
}

/* GLib's patterns need valid UTF-8. */
static bool matches(const char *pattern, const char *text)
{
    g_autofree char *valid_pattern = g_utf8_make_valid(pattern, -1),
                    *valid_text = g_utf8_make_valid(text, -1);
    return g_pattern_match_simple(valid_pattern, g_strstrip(valid_text));
}

static bool takes_name(const GPtrArray *patterns, const char *name)
{
    for (guint i = 0; i < patterns->len; i++) {
        const char *pattern = patterns->pdata[i];
        if (strstr(name, pattern) || (strpbrk(pattern, "*?") && matches(pattern, name)))
            return true;
    }
    return false;
}

static bool takes_groups(const GPtrArray *patterns, const char *groups)
{
    g_autofree char *lower = g_ascii_strdown(groups, -1);
    g_auto(GStrv) each = g_strsplit(lower, "|", -1);
    for (char **group = each; *group; group++)
        for (guint i = 0; i < patterns->len; i++)
            if (matches(patterns->pdata[i], *group))
                return true;
    return false;
}

bool filter_takes_timer(const struct filter *filter, const char *name, const char *groups)
{
    return !filter || ((!filter->names || takes_name(filter->names, name)) &&
                       (!filter->groups || takes_groups(filter->groups, groups)));
}

char *number_list_text(const uint32_t *numbers, size_t count, size_t most_ranges)
{
    GString *text = g_string_new(NULL);
    size_t next = 0;
    for (size_t ranges = 0; next < count && ranges < most_ranges; ranges++) {
        size_t first = next++;
        while (next < count && numbers[next] - numbers[next - 1] <= 1)
            next++;
        g_string_append_printf(text, "%s%u", ranges ? "," : "", numbers[first]);
        if (numbers[next - 1] != numbers[first])
            g_string_append_printf(text, "-%u", numbers[next - 1]);
    }
    return g_string_free(next < count ? g_string_append(text, ",...") : text, false);
}
