#include "reader/tau/sheet.h"

#include <math.h>

/* Far above any real figure, and low enough that sums stay finite. */
#define MOST_CALLS 1.8e19
#define LARGEST_VALUE 1e24

static const char LONG_NAME[] = "has a name past the limit of 16 MiB";
static const char TOO_MANY[] = "has more timers than the limit of 16,777,216";

void sheet_clear(struct sheet *sheet)
{
    buffer_free(&sheet->text);
    g_free(sheet->rows);
    g_free(sheet->events);
    *sheet = (struct sheet){0};
}

void sheet_reset(struct sheet *sheet)
{
    if (!sheet->rows) {
        sheet->rows = g_new(struct sheet_row, sheet->row_capacity = 1);
        sheet->events = g_new(struct sheet_event, sheet->event_capacity = 1);
    }
    sheet->row_count = sheet->event_count = 0;
    sheet->heading = sheet->metric = "";
    sheet->metadata = (struct span){sheet->text.bytes, sheet->text.bytes};
    sheet->has_squares = false;
    sheet->doubt = NULL;
}

static const char *grow(void *array, size_t *capacity, size_t item_size)
{
    if (*capacity >= IMAGE_MAX_TIMERS)
        return TOO_MANY;
    size_t larger = 2 * *capacity;
    void *items = g_try_realloc_n(*(void **)array, larger, item_size);
    if (!items)
        return FAULT_NO_MEMORY;
    *(void **)array = items;
    *capacity = larger;
    return NULL;
}

static bool is_count(double value)
{
    return value >= 0 && value <= MOST_CALLS;
}

const char *sheet_add_row(struct sheet *sheet, const struct sheet_row *row)
{
    if (row->name.length > IMAGE_MAX_NAME)
        return LONG_NAME;
    if (!is_count(row->calls) || !is_count(row->child_calls))
        return "has an impossible number of calls";
    if (!(fabs(row->exclusive) <= LARGEST_VALUE && fabs(row->inclusive) <= LARGEST_VALUE &&
          isfinite(row->squares)))
        return "has a time that is NaN, infinite or out of range";
    bool fits = row->inclusive >= 0 && row->exclusive >= 0 && row->exclusive <= row->inclusive * 1.01 + 100;
    if (unlikely(!fits) && sheet_holds_times(sheet)) {
        if (row->inclusive < 0)
            return "has a negative inclusive time";
        sheet->doubt =
            "has an exclusive time that is negative or above the inclusive one, so its times may be wrong";
    }
    const char *fault =
        sheet->row_count < sheet->row_capacity ? NULL : grow(&sheet->rows, &sheet->row_capacity, sizeof *row);
    if (!fault)
        sheet->rows[sheet->row_count++] = *row;
    return fault;
}

const char *sheet_add_event(struct sheet *sheet, const struct sheet_event *event)
{
    if (event->name.length > IMAGE_MAX_NAME)
        return LONG_NAME;
    if (!is_count(event->count))
        return "has an impossible number of samples";
    if (!isfinite(event->max) || !isfinite(event->min) || !isfinite(event->mean) || isnan(event->squares)) {
        sheet->doubt = "has an event that is NaN or infinite, which is left out";
        return NULL;
    }
    const char *fault = sheet->event_count < sheet->event_capacity
                            ? NULL
                            : grow(&sheet->events, &sheet->event_capacity, sizeof *event);
    if (!fault)
        sheet->events[sheet->event_count++] = *event;
    return fault;
}

bool sheet_holds_times(const struct sheet *sheet)
{
    return strcasestr(sheet->heading, "TIME") || strcmp(sheet->heading, SHEET_HEADING) == 0;
}

double sheet_event_variance(const struct sheet_event *event)
{
    if (event->min == event->max)
        return 0;
    double mean = event->mean, variance = fabs(event->squares / event->count - mean * mean);
    double above = event->max - mean, below = mean - event->min;
    if (event->count < 2 || above < 0 || below < 0)
        return variance;
    /* Least with all other values equal; most with all values at the extremes. */
    double others = event->count > 2 ? (above - below) * (above - below) / (event->count - 2) : 0;
    double least = (above * above + below * below + others) / event->count, most = above * below;
    double nearest = fmin(fmax(variance, least), most), change = fabs(nearest - variance);
    bool shows = change > 1e-4 * nearest, from_rounding = change <= 1e-13 * mean * mean;
    return (shows && from_rounding) || isinf(event->squares) ? nearest : variance;
}

struct profile_moments sheet_event_moments(const struct sheet_event *event)
{
    return (struct profile_moments){(uint64_t)event->count, event->min, event->max, event->mean,
                                    event->count ? sheet_event_variance(event) * event->count : 0};
}

static bool ends_number(char next)
{
    return next == ' ' || next == '\0' || next == '\t' || next == '\r' || next == '\n';
}

bool sheet_take_number(char **text, double *number)
{
    static const double powers[] = {1e0, 1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7, 1e8,
                                    1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16};
    char *start = *text;
    while (*start == ' ' || *start == '\t')
        start++;
    /* Digits that a double holds exactly, over a power of ten, round as strtod does, in a tenth of
     * its time. */
    uint64_t digits = 0;
    char *at = start, *point = NULL;
    for (; (unsigned char)(*at - '0') < 10; at++)
        digits = digits * 10 + (uint64_t)(*at - '0');
    if (*at == '.' && at > start)
        for (point = ++at; (unsigned char)(*at - '0') < 10; at++)
            digits = digits * 10 + (uint64_t)(*at - '0');
    if (at > start && at - start <= 17 && digits <= UINT64_C(1) << 53 && ends_number(*at))
        *number = point ? (double)(int64_t)digits / powers[at - point] : (double)(int64_t)digits;
    else if (g_ascii_isspace(*start))
        return false;
    else
        *number = g_ascii_strtod(start, &at);
    *text = at;
    return at > start && ends_number(*at);
}

bool sheet_take_event_numbers(char **text, struct sheet_event *event)
{
    return sheet_take_number(text, &event->count) && sheet_take_number(text, &event->max) &&
           sheet_take_number(text, &event->min) && sheet_take_number(text, &event->mean) &&
           sheet_take_number(text, &event->squares);
}
