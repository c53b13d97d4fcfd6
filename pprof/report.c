#include "pprof/report.h"

#include "pprof/layout.h"
#include "reader/runs/walk.h"
#include "reader/support/copy.h"

#include <stdio.h>

/* Fewer files are added up in TAU's order, which decides the last bit of sums of fractions. */
enum { FILES_WORTH_SHARING = 64 };

struct report {
    struct run *run;
    struct tau_totals *totals;
    bool prints_threads;
    struct sheet native; /* of the thread at hand */
};

static GArray *new_lines(void)
{
    return g_array_new(false, false, sizeof(struct tau_line));
}

static void add_line(GArray *lines, const struct tau_timer *timer, struct tau_figures figures)
{
    if (figures.calls > 0)
        g_array_append_vals(lines, &(struct tau_line){timer, figures}, 1);
}

static void print_first_line(const struct tau_options *options)
{
    fputs("Reading Profile files in ", stdout);
    tau_print_text(options->prefix);
    puts(".*");
}

static void print_thread(struct tau_totals *totals, const struct process *process, uint32_t thread)
{
    if (!totals->options->dump) {
        if (totals->sheets == 1)
            print_first_line(totals->options);
        printf("\nNODE %u;CONTEXT %u;THREAD %u:\n", process->rank, process->context, thread);
    }
    tau_sort_by_name(totals->thread_timers);
    g_autoptr(GArray) lines = new_lines();
    for (guint i = 0; i < totals->thread_timers->len; i++) {
        const struct tau_timer *timer = totals->thread_timers->pdata[i];
        add_line(lines, timer, timer->thread);
    }
    g_autofree char *id = g_strdup_printf("%u,%u,%u", process->rank, process->context, thread);
    tau_print_table(totals, lines, totals->base.thread.inclusive, id);
    tau_print_events(totals, process->rank, process->context, thread);
}

static bool names_metric(const char *wanted, const char *metric)
{
    g_autofree char *spelled = g_strdup(metric);
    tau_spell_metric(spelled);
    return g_ascii_strcasecmp(wanted, metric) == 0 || g_ascii_strcasecmp(wanted, spelled) == 0;
}

static const char *metric_name(const struct process *process, uint32_t metric)
{
    return process->sheets ? process->sheets[metric].metric : process->profile->metrics[metric].name;
}

static bool choose_metric(const struct report *report, const struct process *process, uint32_t *metric)
{
    const char *wanted = report->totals->options->metric;
    if (!wanted && !process->sheets)
        wanted = report->run->metric;
    uint32_t count = process->sheets ? process->metric_count : process->profile->metric_count;
    for (*metric = 0;
         *metric < count && !names_metric(wanted ? wanted : "TIME", metric_name(process, *metric));)
        ++*metric;
    if (wanted && *metric == count) {
        problems_add(report->run->problems, PROBLEM_BAD_FILE, "%s has no metric %s", process->path, wanted);
        return false;
    }
    *metric = *metric < count ? *metric : 0;
    if (!wanted && count > 1)
        problems_add(report->run->problems, PROBLEM_OTHER_RUNS,
                     "this is %s, of %u metrics; --metric NAME picks another", metric_name(process, *metric),
                     count);
    return true;
}

static void visit(void *state, const struct process *process)
{
    struct report *report = state;
    uint32_t metric;
    if (!choose_metric(report, process, &metric))
        return;
    for (uint32_t i = 0; i < process->thread_count; i++) {
        const struct sheet *sheet =
            process->sheets ? &process->sheets[(size_t)i * process->metric_count + metric] : &report->native;
        const char *fault =
            process->sheets ? NULL
                            : sheet_of_thread(&report->native, process->profile, process->threads[i], metric);
        if (fault) {
            problems_add(report->run->problems, PROBLEM_BAD_FILE, "%s %s", process->path, fault);
            continue;
        }
        tau_totals_add(report->totals, sheet);
        if (report->prints_threads)
            print_thread(report->totals, process, sheet->thread);
    }
}

static void *begin(void *shared)
{
    const struct report *report = shared;
    return copy_bytes(&(struct report){.run = report->run, .totals = tau_totals_new(report->totals->options)},
                      sizeof *report);
}

static void merge(void *shared, void *state)
{
    struct report *part = state;
    tau_totals_merge(((struct report *)shared)->totals, part->totals);
    sheet_clear(&part->native);
    g_free(part);
}

static bool read_threads(struct report *report, GError **error)
{
    const struct tau_options *options = report->totals->options;
    struct visitor visitor = {
        .visit = visit, .in_order = true, .sheets_suffice = true, .prints = report->prints_threads};
    if (!report->prints_threads && !options->dump && !options->node_count &&
        report->run->file_count >= FILES_WORTH_SHARING)
        visitor = (struct visitor){.begin = begin, .visit = visit, .merge = merge, .sheets_suffice = true};
    bool read = options->node_count || run_walk(report->run, NULL, &visitor, report, error);
    for (size_t i = 0; i < options->node_count; i++) {
        struct filter filter = {0};
        filter_add_rank(&filter, options->nodes[i]);
        run_walk(report->run, &filter, &visitor, report, NULL); /* the run's problems tell of a failure */
        filter_clear(&filter);
    }
    return read && (report->totals->sheets || read_fail(error, "no profile could be read"));
}

static void print_summary(const struct tau_totals *totals, GArray *lines, double base, const char *kind)
{
    if (!totals->options->dump)
        printf("\nFUNCTION SUMMARY (%s):\n", kind);
    tau_print_table(totals, lines, base, (char[]){*kind, '\0'});
}

static void print_extremes(const struct tau_totals *totals, const GPtrArray *timers)
{
    g_autoptr(GArray) min = new_lines();
    g_autoptr(GArray) max = new_lines();
    for (guint i = 0; i < timers->len; i++) {
        const struct tau_timer *timer = timers->pdata[i];
        if (timer->sheets == totals->sheets)
            add_line(min, timer, timer->min);
        add_line(max, timer, timer->max);
    }
    print_summary(totals, min, totals->base.min.inclusive, "min");
    print_summary(totals, max, totals->base.max.inclusive, "max");
}

static void print_summaries(const struct tau_totals *totals, const GPtrArray *timers)
{
    g_autoptr(GArray) lines = new_lines();
    for (guint i = 0; i < timers->len; i++)
        add_line(lines, timers->pdata[i], ((const struct tau_timer *)timers->pdata[i])->total);
    print_summary(totals, lines, totals->base.total.inclusive, "total");
    if (totals->options->extremes && !totals->options->dump)
        print_extremes(totals, timers);
    double count = (double)totals->sheets;
    for (guint i = 0; i < lines->len; i++) {
        struct tau_figures *sum = &g_array_index(lines, struct tau_line, i).figures;
        *sum = (struct tau_figures){sum->calls / count, sum->child_calls / count, sum->exclusive / count,
                                    sum->inclusive / count, sum->squares / count};
    }
    print_summary(totals, lines, totals->base.total.inclusive / count, "mean");
}

static bool print_report(struct report *report, GError **error)
{
    struct tau_totals *totals = report->totals;
    const struct tau_options *options = totals->options;
    report->prints_threads = !options->summary_only && !options->list && !options->dump;
    if (!read_threads(report, error))
        return false;
    g_autoptr(GPtrArray) timers = tau_totals_by_name(totals);
    if (options->dump && !options->list)
        tau_print_dump_heading(totals);
    else if (!report->prints_threads)
        print_first_line(options);

    if (options->list) {
        for (guint i = 0; i < timers->len; i++) {
            tau_print_text(catalog_key(timers->pdata[i]));
            putchar('\n');
        }
        return true;
    }
    /* A dump numbers the names, so it has to know them all first. */
    if (options->dump && !options->summary_only) {
        tau_totals_restart(totals);
        report->prints_threads = true;
        if (!read_threads(report, error))
            return false;
    }
    if (totals->sheets > 1 || options->summary_only || options->dump)
        print_summaries(totals, timers);
    return true;
}

bool tau_report(struct run *run, const struct tau_options *options, GError **error)
{
    struct report report = {.run = run, .totals = tau_totals_new(options)};
    bool printed = print_report(&report, error);
    tau_totals_free(report.totals);
    sheet_clear(&report.native);
    return printed;
}
