/* Between sheets, which are read, and tables, from which TAU's files are written. */
#include "reader/tau/sheet.h"

#include "reader/support/intern.h"

#include <math.h>

static struct profile_string string_of(const char *text)
{
    return (struct profile_string){text, strlen(text)};
}

/* As it comes back from the file's 16 digits. */
static double as_written(double value)
{
    if (value == floor(value) && fabs(value) < 1e15)
        return value;
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.16G", value), NULL);
}

static const char *add_event(struct sheet *sheet, const struct tau_event *event)
{
    const struct profile_moments *moments = &event->moments;
    return sheet_add_event(
        sheet, &(struct sheet_event){
                   string_of(event->name), (double)moments->count, as_written(moments->max),
                   as_written(moments->min), as_written(moments->mean),
                   as_written(moments->scatter + moments->mean * moments->mean * (double)moments->count)});
}

const char *sheet_of_thread(struct sheet *sheet, struct profile *profile, const struct profile_thread *thread,
                            uint32_t metric)
{
    struct tau_table table;
    if (!tau_table_build(&table, profile, thread))
        return FAULT_NO_MEMORY;
    sheet_reset(sheet);
    g_autofree char *heading = g_strconcat(SHEET_METRIC_HEADING, profile->metrics[metric].name, NULL);
    tau_spell_metric(heading);
    sheet->heading = intern(heading);
    sheet->metric = profile->metrics[metric].name;
    sheet->thread = thread->number;
    const char *fault = NULL;
    for (const struct tau_row *row = table.rows; !fault && row < table.rows + table.row_count; row++)
        fault =
            sheet_add_row(sheet, &(struct sheet_row){string_of(row->name), row->group, (double)row->calls,
                                                     (double)row->child_calls, row->values[metric].exclusive,
                                                     row->values[metric].inclusive, 0});
    for (size_t i = 0; !fault && i < table.event_count; i++)
        fault = add_event(sheet, &table.events[i]);
    return fault;
}

bool sheet_to_table(struct tau_table *table, struct profile *profile, const struct sheet *sheets)
{
    *table = (struct tau_table){profile_allocate(profile, sheets->row_count, sizeof *table->rows),
                                profile_allocate(profile, sheets->event_count, sizeof *table->events),
                                sheets->row_count, sheets->event_count};
    struct profile_counter *values =
        profile_allocate(profile, sheets->row_count * profile->metric_count, sizeof *values);
    if (!table->rows || !table->events || !values)
        return false;
    for (size_t i = 0; i < sheets->row_count; i++) {
        const struct sheet_row *row = &sheets->rows[i];
        table->rows[i] = (struct tau_row){.name = row->name.text,
                                          .group = row->group,
                                          .calls = (uint64_t)row->calls,
                                          .child_calls = (uint64_t)row->child_calls,
                                          .values = values};
        for (uint32_t metric = 0; metric < profile->metric_count; metric++)
            *values++ =
                (struct profile_counter){sheets[metric].rows[i].inclusive, sheets[metric].rows[i].exclusive};
    }
    for (size_t i = 0; i < sheets->event_count; i++)
        table->events[i] =
            (struct tau_event){sheets->events[i].name.text, sheet_event_moments(&sheets->events[i])};
    return true;
}
