#include "pprof/layout.h"

#include "reader/support/readable.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#define RULE "---------------------------------------------------------------------------------------\n"
#define EVENT_HEADING "NumSamples   MaxValue   MinValue  MeanValue  Std. Dev.  Event Name\n"

static bool has_control_character(const unsigned char *text)
{
    for (; *text; text++)
        if ((*text < ' ' && *text != '\t') || *text == 0x7f ||
            (*text == 0xc2 && text[1] >= 0x80 && text[1] < 0xa0))
            return true;
    return false;
}

/* Scripts rely on getting other bytes as they are, even if they are not UTF-8. */
void tau_print_text(const char *text)
{
    g_autofree char *printable =
        has_control_character((const unsigned char *)text) ? text_printable(text) : NULL;
    fputs(printable ? printable : text, stdout);
}

static struct phrase time_text(double microseconds, bool plain)
{
    struct phrase phrase;
    double ms = microseconds / 1000;
    int64_t whole = (int64_t)fmin(fmax(ms, 0), 9e18), seconds = whole / 1000;
    int thousandths = (int)(whole % 1000);
    if (plain)
        snprintf(phrase.text, sizeof phrase.text, "%.*f", ms < 1 ? 3 : ms < 10 ? 2 : ms < 100 ? 1 : 0, ms);
    else if (ms < 1)
        snprintf(phrase.text, sizeof phrase.text, "%.3G", ms);
    else if (!seconds)
        snprintf(phrase.text, sizeof phrase.text, "%d", thousandths);
    else if (seconds < 60)
        snprintf(phrase.text, sizeof phrase.text, "%d,%03d", (int)seconds, thousandths);
    else if (seconds < 3600)
        snprintf(phrase.text, sizeof phrase.text, "%d:%02d.%03d", (int)seconds / 60, (int)seconds % 60,
                 thousandths);
    else
        snprintf(phrase.text, sizeof phrase.text, "%" PRId64 ":%02d:%02d.%03d", seconds / 3600,
                 (int)(seconds / 60 % 60), (int)(seconds % 60), thousandths);
    return phrase;
}

/* TAU's %G, up to where it would drop whole digits. */
static void print_count(double count, int width, int precision)
{
    if (count < pow(10, precision) - 0.5)
        printf("%*.*G", width, precision, count);
    else if (count < 1e9)
        printf("%*.10G", width, count);
    else
        printf("%*.0f", width, count);
}

static double deviation(const struct tau_figures *figures)
{
    double mean = figures->exclusive / figures->calls;
    return figures->squares ? sqrt(fabs(figures->squares / figures->calls - mean * mean)) : 0;
}

static double percent(double value, double base)
{
    return base > 0 ? value / base * 100 : 0;
}

static void print_row(const struct tau_totals *totals, const struct tau_figures *figures, double base,
                      const char *name)
{
    const struct tau_options *options = totals->options;
    printf("%5.1f ", percent(figures->inclusive, base));
    if (figures->inclusive == 0 && !options->dump)
        printf("%12d %12d ", 0, 0);
    else if (totals->holds_times)
        printf("%12s %12s ", time_text(figures->exclusive, options->plain_milliseconds).text,
               time_text(figures->inclusive, options->plain_milliseconds).text);
    else
        printf("%*.4G %*.4G ", 11 + options->dump, figures->exclusive, 11 + options->dump,
               figures->inclusive);
    print_count(figures->calls, 11, 6);
    putchar(' ');
    print_count(figures->child_calls, 11, 6);
    printf(" %10.0f ", figures->inclusive / figures->calls);
    if (totals->has_squares)
        printf("%10.4G ", deviation(figures));
    tau_print_text(name);
    putchar('\n');
}

static double sort_value(const struct tau_figures *figures, enum tau_sort sort)
{
    switch (sort) {
    case TAU_SORT_EXCLUSIVE:
        return figures->exclusive;
    case TAU_SORT_CALLS:
        return figures->calls;
    case TAU_SORT_CHILD_CALLS:
        return figures->child_calls;
    case TAU_SORT_EXCLUSIVE_PER_CALL:
        return figures->exclusive / figures->calls;
    case TAU_SORT_INCLUSIVE_PER_CALL:
        return figures->inclusive / figures->calls;
    case TAU_SORT_DEVIATION:
        return deviation(figures);
    default:
        return figures->inclusive;
    }
}

static int compare_lines(const void *left, const void *right, void *data)
{
    const struct tau_options *order = data;
    double a = sort_value(&((const struct tau_line *)left)->figures, order->sort);
    double b = sort_value(&((const struct tau_line *)right)->figures, order->sort);
    return order->ascending ? COMPARE(a, b) : COMPARE(b, a);
}

static void sort_lines(GArray *lines, enum tau_sort sort, bool ascending)
{
    g_array_sort_with_data(lines, compare_lines, &(struct tau_options){.sort = sort, .ascending = ascending});
}

static size_t rows_shown(const struct tau_totals *totals, const GArray *lines)
{
    return totals->options->most_rows ? MIN(totals->options->most_rows, lines->len) : lines->len;
}

/* Inclusive values overlap, so the rest counts by its own time, and each call counts once. */
static struct tau_figures sum_of_others(const GArray *lines, size_t first)
{
    struct tau_figures others = {0};
    for (size_t i = first; i < lines->len; i++)
        if (!g_array_index(lines, struct tau_line, i).timer->repeats)
            tau_figures_add(&others, &g_array_index(lines, struct tau_line, i).figures);
    others.inclusive = others.exclusive;
    return others;
}

static void print_heading(const struct tau_totals *totals)
{
    const char *first = totals->has_squares ? "  Standard " : "",
               *second = totals->has_squares ? " deviation " : "";
    if (totals->holds_times)
        printf(RULE "%%Time    Exclusive    Inclusive       #Call      #Subrs  Inclusive %sName\n"
                    "              msec   total msec                          usec/call %s\n" RULE,
               first, second);
    else
        printf(RULE "%%Time   Exclusive   Inclusive       #Call      #Subrs Count/Call %sName\n"
                    "           counts total counts                            %s\n" RULE,
               first, second);
}

void tau_print_dump_heading(const struct tau_totals *totals)
{
    printf("default.dep\n%u ", catalog_size(&totals->timers));
    tau_print_text(totals->heading);
    puts(totals->holds_times ? "\n%time         msec   total msec       #call      #subrs  usec/call name"
                             : "\n%time       counts total counts       #call      #subrs count/call name");
}

static void dump_lines(const struct tau_totals *totals, GArray *lines, double base, const char *id,
                       enum tau_sort sort)
{
    const char *column = sort == TAU_SORT_EXCLUSIVE ? "excl" : "incl";
    sort_lines(lines, sort, totals->options->ascending);
    for (size_t i = 0; i < rows_shown(totals, lines); i++) {
        const struct tau_line *line = &g_array_index(lines, struct tau_line, i);
        double value = sort_value(&line->figures, sort);
        printf("%s %zu \"", id, line->timer->index);
        tau_print_text(catalog_key(line->timer));
        printf("\" %s %.16G %4.2f GROUP=\"", column, value, percent(value, base));
        tau_print_text(line->timer->group);
        puts("\"");
        print_row(totals, &line->figures, base, catalog_key(line->timer));
    }
    struct tau_figures others = sum_of_others(lines, rows_shown(totals, lines));
    if (others.calls) {
        printf("%s  -1 -others- %s %.16G %4.2f\n", id, column, others.exclusive,
               percent(others.exclusive, base));
        print_row(totals, &others, base, "-other-");
    }
}

void tau_print_table(const struct tau_totals *totals, GArray *lines, double base, const char *id)
{
    if (totals->options->dump) {
        dump_lines(totals, lines, base, id, TAU_SORT_EXCLUSIVE);
        dump_lines(totals, lines, base, id, TAU_SORT_INCLUSIVE);
        return;
    }
    print_heading(totals);
    sort_lines(lines, totals->options->sort, totals->options->ascending);
    for (size_t i = 0; i < rows_shown(totals, lines); i++) {
        const struct tau_line *line = &g_array_index(lines, struct tau_line, i);
        print_row(totals, &line->figures, base, catalog_key(line->timer));
    }
    struct tau_figures others = sum_of_others(lines, rows_shown(totals, lines));
    if (others.calls)
        print_row(totals, &others, base, "-others-");
}

static void print_event(const struct tau_pooled_event *pooled, const char *dump_id)
{
    const struct sheet_event *event = &pooled->thread;
    double spread = sqrt(sheet_event_variance(event));
    if (dump_id) {
        printf("userevent %s %zu \"", dump_id, pooled->index);
        tau_print_text(catalog_key(pooled));
        printf("\" %#.16G %#.16G %#.16G %#.16G %#.16G\n", event->count, event->max, event->min, event->mean,
               spread);
    }
    print_count(event->count, 10, 4);
    printf(" %10.4G %10.4G %10.4G %10.4G  ", event->max, event->min, event->mean, spread);
    tau_print_text(catalog_key(pooled));
    putchar('\n');
}

void tau_print_events(const struct tau_totals *totals, uint32_t node, uint32_t context, uint32_t thread)
{
    GPtrArray *events = totals->thread_events;
    if (!events->len)
        return;
    g_autofree char *dump_id =
        totals->options->dump ? g_strdup_printf("%u,%u,%u", node, context, thread) : NULL;
    if (dump_id)
        printf("%u userevents\n" EVENT_HEADING, catalog_size(&totals->events));
    else
        printf(RULE "\nUSER EVENTS Profile :NODE %u, CONTEXT %u, THREAD %u\n" RULE EVENT_HEADING RULE, node,
               context, thread);
    tau_sort_by_name(events);
    for (guint i = 0; i < events->len; i++)
        if (((const struct tau_pooled_event *)events->pdata[i])->thread.count)
            print_event(events->pdata[i], dump_id);
    if (!dump_id)
        fputs(RULE, stdout);
}
