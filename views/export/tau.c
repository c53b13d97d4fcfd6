/* The exports tau and tau-xml. */
#include "format/tau/xml.h"
#include "reader/runs/walk.h"
#include "reader/tau/sheet.h"
#include "views/export/export.h"

#include <errno.h>
#include <stdatomic.h>

struct export
{
    const struct export_job *job;
    struct tau_xml *xml; /* NULL for text files */
    atomic_int error;
};

static void keep_chosen_rows(struct tau_table *table, const struct filter *filter)
{
    size_t kept = 0;
    for (size_t i = 0; i < table->row_count; i++)
        if (filter_takes_timer(filter, table->rows[i].name, table->rows[i].group))
            table->rows[kept++] = table->rows[i];
    table->row_count = kept;
}

static int write_thread(const struct export *export, const struct process *process, uint32_t index)
{
    const struct profile_thread *thread = process->threads[index];
    struct tau_table table;
    if (process->sheets ? !sheet_to_table(&table, process->profile,
                                          &process->sheets[(size_t)index * process->metric_count])
                        : !tau_table_build(&table, process->profile, thread))
        return ENOMEM;
    keep_chosen_rows(&table, export->job->filter);
    if (export->job->file) {
        tau_xml_add_table(export->xml, process->profile, thread, &table);
        return 0;
    }
    return tau_write_table(export->job->path, "profile", process->profile, thread, &table);
}

static void write_process(void *state, const struct process *process)
{
    struct export *export = state;
    for (uint32_t i = 0; i < process->thread_count && !export->error; i++) {
        int error = write_thread(export, process, i);
        if (error)
            export->error = error;
    }
}

/* Other readers would take files of another run, left in the folder, for part of this one. */
static void note_leftovers(const struct export_job *job)
{
    g_autoptr(GPtrArray) runs = run_open_all(job->path, NULL);
    for (guint i = 0; runs && i < runs->len; i++) {
        const struct run *run = runs->pdata[i];
        if (run->format == RUN_TAU_TEXT && (runs->len > 1 || run->rank_count > job->run->rank_count))
            problems_add(job->run->problems, PROBLEM_AMBIGUOUS, "%s also holds files of another run",
                         job->path);
    }
}

bool export_tau(const struct export_job *job, GError **error)
{
    struct export export = {.job = job};
    if (!run_walk(job->run, job->filter, &(struct visitor){.visit = write_process}, &export, error))
        return false;
    if (export.error)
        return read_fail(error, "cannot write profiles in %s: %s", job->path, g_strerror(export.error));
    note_leftovers(job);
    return true;
}

bool export_tau_xml(const struct export_job *job, GError **error)
{
    struct export export = {.job = job, .xml = tau_xml_begin(job->file)};
    bool read = run_walk(job->run, job->filter, &(struct visitor){.visit = write_process, .in_order = true},
                         &export, error);
    int failure = tau_xml_end(export.xml);
    failure = export.error ? export.error : failure;
    return read && (!failure || read_fail(error, "cannot write the merged profile: %s", g_strerror(failure)));
}
