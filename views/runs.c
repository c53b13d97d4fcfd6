#include "views/runs.h"

#include "analyses/endings.h"
#include "reader/model/speaker.h"
#include "views/output/table.h"

#include <math.h>

struct first_rank {
    enum run_format format;
    char *command;
    const char *ending;
    struct chief chief;
    struct speaker speaker;
};

static void visit(void *state, const struct process *process)
{
    struct first_rank *first = state;
    const struct profile *profile = process->profile;
    if (chief_consider(&first->chief, profile)) {
        g_free(first->command);
        first->command = g_strdup(profile_metadata_value(profile, METADATA_COMMAND));
    }
    if (speaker_consider(&first->speaker, profile, false))
        first->ending = ending_of_process(profile, first->format).kind;
}

static struct first_rank read_first_rank(struct run *run)
{
    struct first_rank first = {.format = run->format};
    struct filter filter = {0};
    filter_add_rank(&filter, run->files->rank);
    run_walk(run, &filter, &(struct visitor){.visit = visit, .in_order = true}, &first, NULL);
    filter_clear(&filter);
    return first;
}

static void add_date(struct table *table, int64_t ns, const char *format)
{
    g_autoptr(GDateTime) date = g_date_time_new_from_unix_local(ns / 1000000000);
    g_autofree char *text = date ? g_date_time_format(date, format) : NULL;
    table_text(table, text);
}

static void add_row(struct table *table, struct run *run)
{
    static const char *const formats[] = {
        [RUN_NATIVE] = "native", [RUN_TAU_TEXT] = "tau", [RUN_TAU_XML] = "tau-xml"};
    struct first_rank first = read_first_rank(run);
    g_autofree char *command = first.command;
    table_count(table, run->number);
    add_date(table, run->start_ns, "%FT%T%:z");
    add_date(table, run->start_ns, "%F %T");
    table_number(table, run->end_ns > run->start_ns ? (double)(run->end_ns - run->start_ns) / 1000 : NAN);
    table_count(table, run->rank_count);
    table_count(table, MAX(run->world_size, run->rank_count) - run->rank_count);
    table_count(table, run_count_real_files(run));
    table_text(table, formats[run->format]);
    table_text(table, first.ending);
    table_count(table, !problems_leave_gaps(run->problems));
    table_text(table, command);
}

void runs_print(struct output *out, GPtrArray *runs)
{
    static const struct column columns[] = {
        {"run", "run", COLUMN_INTEGER, 0},
        {"started", NULL, COLUMN_TEXT, 0},
        {NULL, "started", COLUMN_TEXT, 0},
        {"seconds", "time", COLUMN_TIME, 0},
        {"ranks", "ranks", COLUMN_COUNT, 0},
        {"missing_ranks", "missing", COLUMN_COUNT, COLUMN_SPARSE | COLUMN_BLANK_ZERO},
        {"files", "files", COLUMN_COUNT, COLUMN_OPTIONAL},
        {"format", "format", COLUMN_TEXT, COLUMN_OPTIONAL},
        {"state", "state", COLUMN_TEXT, 0},
        {"complete", NULL, COLUMN_FLAG, 0},
        {"command", "command", COLUMN_TEXT, 0},
    };
    struct table *table = table_open(out, "runs", columns, G_N_ELEMENTS(columns));
    for (guint i = 0; i < runs->len; i++)
        add_row(table, runs->pdata[i]);
    table_close(table);
}
