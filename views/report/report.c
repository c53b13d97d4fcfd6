#include "views/report/report.h"
#include "views/output/table.h"

#include <math.h>
#include <string.h>

enum { MOST_ENDINGS = 8, BRIEF_ENDINGS = 2, BRIEF_FINDINGS = 2 };

static const struct ending_group *ending_at(const struct report *report, guint index)
{
    return &g_array_index(report->endings, struct ending_group, index);
}

static bool ended_normally(const struct report *report)
{
    return ending_at(report, 0)->ending.gravity == 0;
}

/* "4 ranks, 8 threads, 1 host, 3.20 s" */
static GString *describe_size(const struct report *report)
{
    const struct model *model = report->model;
    GString *text = g_string_new(text_counted(model->rank_count, "rank").text);
    if (model->rank_count < model->run->world_size)
        g_string_append_printf(text, " of %s", text_count(model->run->world_size).text);
    g_string_append_printf(text, ", %s", text_counted(model->thread_count, "thread").text);
    if (*model->ranks[0].host)
        g_string_append_printf(text, ", %s", text_counted(model->host_count, "host").text);
    if (model->has_time)
        g_string_append_printf(text, ", %s", text_time(model->wall).text);
    return text;
}

static void print_endings(struct output *out, const struct report *report, const char *label, guint most)
{
    for (guint i = 0; i < MIN(report->endings->len, most); i++) {
        g_autofree char *text = ending_group_describe(report->model, ending_at(report, i));
        g_autofree char *blanks = g_strnfill(text_width(label), ' ');
        output_item(out, STYLE_BAD, i ? blanks : label, "%s", text);
        if (i + 1 == most && report->endings->len > most)
            output_item(out, STYLE_PLAIN, blanks, "and %s; see `tarry report --json`",
                        text_counted(report->endings->len - most, "more group").text);
    }
}

static void print_run(struct output *out, const struct report *report)
{
    const struct model *model = report->model;
    const struct spread *memory = &report->peak_memory;
    g_autofree char *command = text_cut(model->command, MAX(2 * (out->width - 20), 40));
    g_autoptr(GString) size = describe_size(report);
    double setup = model->wall - report->workload.runtime;
    if (model->has_time && report->workload.uses_mpi && setup >= 0.01 * model->wall)
        g_string_append_printf(size, " (%s without MPI_Init and MPI_Finalize)",
                               text_time(report->workload.runtime).text);
    if (*command)
        output_item(out, STYLE_BOLD, "Command  ", "%s", command);
    output_item(out, STYLE_BOLD, "Run      ", "%s%s", size->str,
                report->trust.complete ? "" : "; INCOMPLETE");
    if (memory->ranks > 1)
        output_item(out, STYLE_BOLD, "Memory   ", "peak of %s a rank on average, %s on rank %u",
                    text_bytes(memory->mean).text, text_bytes(memory->max).text, memory->max_rank);
    else if (memory->ranks)
        output_item(out, STYLE_BOLD, "Memory   ", "peak of %s", text_bytes(memory->max).text);
    if (!ended_normally(report))
        print_endings(out, report, "Ending   ", MOST_ENDINGS);
    else if (model->run->format == RUN_NATIVE)
        output_item(out, STYLE_BOLD, "Ending   ", "finished normally");
    else
        output_item(out, STYLE_BOLD, "Ending   ", "not recorded in TAU's files");
}

static void print_findings(struct output *out, const struct report *report)
{
    const char *verdict = findings_verdict(report->model, report->findings);
    output_heading(out, "Findings");
    if (verdict)
        output_line(out, STYLE_GOOD, "%s", verdict);
    for (guint i = 0; i < report->findings->len; i++) {
        const struct finding *finding = &g_array_index(report->findings, struct finding, i);
        g_autofree char *label = isnan(finding->saving) ? g_strdup("-  ") : g_strdup_printf("%u. ", i + 1);
        output_item(out, isnan(finding->saving) ? STYLE_DIM : STYLE_BAD, label, "%s %s", finding->text,
                    finding->advice);
    }
}

static void add_efficiency_row(struct table *table, const char *level, const struct efficiency *efficiency)
{
    const double factors[] = {efficiency->parallel, efficiency->load_balance, efficiency->communication};
    table_text(table, level);
    for (size_t i = 0; i < G_N_ELEMENTS(factors); i++) {
        table_style(table, factors[i] < 0.8 ? STYLE_WARNING : STYLE_GOOD);
        table_number(table, factors[i]);
    }
}

static bool has_efficiencies(const struct report *report)
{
    return report->model->has_time && (report->model->rank_count > 1 || report->workload.hybrid);
}

static void print_efficiencies(struct output *out, const struct report *report)
{
    static const struct column columns[] = {{NULL, "", COLUMN_TEXT, 0},
                                            {NULL, "parallel", COLUMN_SHARE, 0},
                                            {NULL, "load balance", COLUMN_SHARE, 0},
                                            {NULL, "communication", COLUMN_SHARE, 0}};
    const struct workload *workload = &report->workload;
    const struct efficiency *overall = &workload->overall;
    if (!has_efficiencies(report))
        return;
    if (!workload->hybrid || !workload->uses_mpi) {
        output_heading(out, "Efficiency (POP%s)", workload->hybrid ? ", over threads" : "");
        output_line(out, STYLE_PLAIN, "parallel %s = load balance %s x communication %s",
                    text_share(overall->parallel).text, text_share(overall->load_balance).text,
                    text_share(overall->communication).text);
        return;
    }
    output_heading(out, "Efficiency (POP, multiplicative: hybrid = MPI x threads)");
    struct table *table = table_open(out, NULL, columns, G_N_ELEMENTS(columns));
    add_efficiency_row(table, "hybrid", overall);
    add_efficiency_row(table, "MPI", &workload->mpi);
    add_efficiency_row(table, "threads", &workload->threads);
    table_close(table);
}

static void print_trust(struct output *out, const struct report *report)
{
    output_heading(out, "Trust");
    for (guint i = 0; i < report->trust.notes->len; i++) {
        const struct trust_note *note = &g_array_index(report->trust.notes, struct trust_note, i);
        output_line(out, note->serious ? STYLE_WARNING : STYLE_PLAIN, "%s", note->text);
    }
}

void view_report(struct output *out, const struct report *report, const struct report_options *options)
{
    bool text = out->format == OUTPUT_TEXT;
    if (out->format == OUTPUT_CSV && !out->csv_table)
        out->csv_table = "timers";
    if (text) {
        print_run(out, report);
        print_findings(out, report);
        print_efficiencies(out, report);
    } else {
        view_report_data(out, report);
    }
    view_timers(out, report->model, &options->order);
    view_functions(out, report->model, options);
    view_files(out, report->model, &options->order);
    if (!text)
        view_events(out, report->model);
    if (!text || options->per_rank)
        view_ranks(out, report);
    print_trust(out, report);
}

/* The timer outside MPI with the most exclusive time; where that says little, the top sampled function. */
static void print_hot_spot(struct output *out, const struct model *model)
{
    const struct model_timer *timer = NULL;
    const struct model_function *function = NULL;
    for (uint32_t i = 1; i < model->timer_count; i++)
        if ((!timer || model->timers[i].exclusive.sum > timer->exclusive.sum) &&
            !(model->timers[i].flags & (TIMER_MPI | TIMER_IDLE | TIMER_ASYNC)))
            timer = &model->timers[i];
    for (uint32_t i = 0; i < model->function_count; i++)
        if (!model->functions[i].waiting && (!function || model->functions[i].time.sum > function->time.sum))
            function = &model->functions[i];
    bool untimed = !timer || timer->exclusive.sum < model->timers[0].exclusive.sum;
    bool sampled = function && (untimed || timer->flags & TIMER_PARALLEL);
    if (!sampled && (!timer || (untimed && model->thread_count == model->rank_count)))
        return;
    g_autofree char *name = text_brief_name(sampled ? function->name : timer->name);
    output_item(out, STYLE_PLAIN, "  ", "The hottest code is `%s`, with %s%s%s.", name,
                !sampled && timer->marks & MARK_ESTIMATED ? ESTIMATE_MARK : "",
                text_time(sampled ? function->time.mean : timer->exclusive.mean).text,
                model->rank_count > 1 ? " a rank" : "");
}

void view_report_briefly(struct output *out, const struct report *report)
{
    const struct model *model = report->model;
    g_autoptr(GString) size = describe_size(report);
    if (has_efficiencies(report))
        g_string_append_printf(size, "; parallel efficiency %s",
                               text_percent(report->workload.overall.parallel).text);
    output_item(out, STYLE_BOLD, "tarry: ", "%s%s", size->str, report->trust.complete ? "" : "; INCOMPLETE");
    if (!ended_normally(report))
        print_endings(out, report, "  ", BRIEF_ENDINGS);
    const char *verdict = findings_verdict(model, report->findings);
    if (verdict && ended_normally(report))
        output_item(out, STYLE_PLAIN, "  ", "%s", verdict);
    for (guint i = 0; i < MIN(report->findings->len, BRIEF_FINDINGS); i++) {
        const struct finding *finding = &g_array_index(report->findings, struct finding, i);
        if (!isnan(finding->saving))
            output_item(out, STYLE_PLAIN, "  ", "%s", finding->text);
    }
    if (model->has_time)
        print_hot_spot(out, model);
    const char *path = model->run->path;
    bool plain = path[strspn(path, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "/._-+")] == '\0';
    g_autofree char *word = plain ? g_strdup(path) : g_shell_quote(path);
    g_autofree char *more = g_strdup_printf("  More: tarry report %s", g_str_equal(path, ".") ? "" : word);
    g_autofree char *printable = text_printable(g_strchomp(more));
    fprintf(out->file, "%s\n", printable);
}
