#include "views/runs.h"

#include "reader/runs/walk.h"
#include "views/output/table.h"

#include <math.h>

struct first_rank {
    char *command;
    const char *ending;
};

static const char *ending_of(const struct process *process)
{
    const struct image_header *header = &process->profile->header;
    switch (header->ending) {
    case IMAGE_RUNNING:
        return process_is_alive(process->profile) ? "running" : "killed";
    case IMAGE_SIGNALLED:
        return "signalled";
    case IMAGE_ABORTED:
        return "aborted";
    case IMAGE_REPLACED:
        return NULL;
    default:
        return header->status ? "failed" : "finished";
    }
}

static void visit(void *state, const struct process *process)
{
    struct first_rank *first = state;
    if (!first->command)
        first->command = g_strdup(profile_metadata_value(process->profile, METADATA_COMMAND));
    if (!first->ending)
        first->ending = ending_of(process);
}

static struct first_rank read_first_rank(struct run *run)
{
    struct first_rank first = {0};
    struct filter filter = {0};
    filter_add_rank(&filter, run->files->rank);
    run_walk(run, &filter, &(struct visitor){.visit = visit, .in_order = true}, &first, NULL);
    filter_clear(&filter);
    return first;
}

static char *date_text(int64_t ns, bool for_people)
{
    g_autoptr(GDateTime) date = g_date_time_new_from_unix_local(ns / 1000000000);
    return !date ? NULL : g_date_time_format(date, for_people ? "%F %T" : "%FT%T%:z");
}

static void add_row(struct table *table, struct run *run, bool for_people)
{
    static const char *const formats[] = {
        [RUN_NATIVE] = "native", [RUN_TAU_TEXT] = "tau", [RUN_TAU_XML] = "tau-xml"};
    struct first_rank first = read_first_rank(run);
    g_autofree char *command = first.command, *started = date_text(run->start_ns, for_people);
    table_count(table, run->number);
    table_text(table, started);
    table_number(table, run->end_ns > run->start_ns ? (double)(run->end_ns - run->start_ns) / 1000 : NAN);
    table_count(table, run->rank_count);
    table_number(table, run->world_size > run->rank_count ? run->world_size - run->rank_count
                        : for_people                      ? NAN
                                                          : 0);
    table_count(table, run->file_count);
    table_text(table, formats[run->format]);
    table_text(table, first.ending);
    table_count(table, !problems_leave_gaps(run->problems));
    table_text(table, command);
}

void runs_print(struct output *out, GPtrArray *runs)
{
    static const struct column columns[] = {
        {"run", "run", COLUMN_INTEGER, 0},
        {"started", "started", COLUMN_TEXT, 0},
        {"seconds", "time", COLUMN_TIME, 0},
        {"ranks", "ranks", COLUMN_COUNT, 0},
        {"missing_ranks", "missing", COLUMN_COUNT, COLUMN_SPARSE},
        {"files", "files", COLUMN_COUNT, COLUMN_OPTIONAL},
        {"format", "format", COLUMN_TEXT, COLUMN_OPTIONAL},
        {"state", "state", COLUMN_TEXT, 0},
        {"complete", NULL, COLUMN_FLAG, 0},
        {"command", "command", COLUMN_TEXT, 0},
    };
    struct table *table = table_open(out, "runs", columns, G_N_ELEMENTS(columns));
    for (guint i = 0; i < runs->len; i++)
        add_row(table, runs->pdata[i], out->format == OUTPUT_TEXT);
    table_close(table);
}
