/* Writes TAU's profile.N.C.T. */
#include "base/draft.h"
#include "format/tau/table.h"

#include <errno.h>
#include <limits.h>
#include <locale.h>
#include <math.h>
#include <stdio_ext.h>
#include <string.h>
#include <sys/stat.h>

void tau_write_count(FILE *file, uint64_t count)
{
    char digits[24], *first = digits + sizeof digits;
    do
        *--first = (char)('0' + count % 10);
    while (count /= 10);
    *--first = ' ';
    fwrite(first, 1, (size_t)(digits + sizeof digits - first), file);
}

/* Most values are whole, and printf is slow with those. Java reads no INF or NAN. */
void tau_write_value(FILE *file, double value)
{
    if (value >= 0 && value < 1e15 && value == (double)(int64_t)value)
        tau_write_count(file, (uint64_t)value);
    else
        fprintf(file, " %.16G", isnan(value) ? 0 : fabs(value) > 1e308 ? copysign(1e308, value) : value);
}

void tau_write_moments(FILE *file, const struct profile_moments *moments)
{
    tau_write_count(file, moments->count);
    tau_write_value(file, moments->max);
    tau_write_value(file, moments->min);
    tau_write_value(file, moments->mean);
    tau_write_value(file, moments->scatter + moments->mean * moments->mean * (double)moments->count);
}

static void write_name(FILE *file, const char *name)
{
    putc('"', file);
    fputs(name, file);
    putc('"', file);
}

static void write_events(FILE *file, const struct tau_table *table)
{
    fprintf(file, "%zu userevents\n# eventname numevents max min mean sumsqr\n", table->event_count);
    for (const struct tau_event *event = table->events; event < table->events + table->event_count; event++) {
        write_name(file, event->name);
        tau_write_moments(file, &event->moments);
        putc('\n', file);
    }
}

void tau_spell_metric(char *name)
{
    while ((name = strpbrk(name, " \n\r/\\?%*:|\"<>=")))
        *name = '_';
}

static void write_text(FILE *file, const struct profile *profile, const struct profile_thread *thread,
                       const struct tau_table *table, uint32_t metric)
{
    char word[NAME_MAX];
    snprintf(word, sizeof word, "%s", profile->metrics[metric].name);
    tau_spell_metric(word);
    fprintf(file, "%zu templated_functions_MULTI_%s\n# Name Calls Subrs Excl Incl ProfileCalls # ",
            table->row_count, word);
    tau_write_metadata(file, profile, thread, profile->metrics[metric].name);
    putc('\n', file);
    for (const struct tau_row *row = table->rows; row < table->rows + table->row_count; row++) {
        write_name(file, row->name);
        tau_write_count(file, row->calls);
        tau_write_count(file, row->child_calls);
        tau_write_value(file, row->values[metric].exclusive);
        tau_write_value(file, row->values[metric].inclusive);
        fputs(" 0 GROUP=", file);
        write_name(file, row->group);
        fputs(" \n", file);
    }
    fputs("0 aggregates\n", file);
    if (table->event_count)
        write_events(file, table);
}

bool tau_metric_folder(char *result, size_t size, const char *folder, const struct profile *profile,
                       uint32_t metric)
{
    if (profile->metric_count == 1)
        return (size_t)snprintf(result, size, "%s", folder) < size;
    if ((size_t)snprintf(result, size, "%s/MULTI__%s", folder, profile->metrics[metric].name) >= size)
        return false;
    tau_spell_metric(result + strlen(folder) + 1);
    return true;
}

static int write_file(const char *folder, const char *prefix, const struct profile *profile,
                      const struct profile_thread *thread, const struct tau_table *table, uint32_t metric)
{
    const struct image_identity *identity = &profile->header.identity;
    char place[PATH_MAX], path[PATH_MAX];
    if (!tau_metric_folder(place, sizeof place, folder, profile, metric) ||
        (size_t)snprintf(path, sizeof path, "%s/%s.%u.%u.%u", place, prefix, identity->rank,
                         identity->context, thread->number) >= sizeof path)
        return ENAMETOOLONG;
    struct stat status;
    if (profile->metric_count > 1 && lstat(place, &status) == 0 && S_ISLNK(status.st_mode))
        return ELOOP;
    struct draft draft;
    int error = draft_begin(&draft, path);
    if (error)
        return error;
    __fsetlocking(draft.stream, FSETLOCKING_BYCALLER);
    write_text(draft.stream, profile, thread, table, metric);
    return draft_finish(&draft, 0);
}

int tau_write_table(const char *folder, const char *prefix, const struct profile *profile,
                    const struct profile_thread *thread, const struct tau_table *table)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0), before = uselocale(plain);
    int error = 0;
    for (uint32_t metric = 0; metric < profile->metric_count && !error; metric++)
        error = write_file(folder, prefix, profile, thread, table, metric);
    uselocale(before);
    freelocale(plain);
    return error;
}

int tau_write_profile(const char *folder, const char *prefix, struct profile *profile)
{
    int error = 0;
    for (uint32_t i = 0; i < profile->thread_count && !error; i++) {
        struct tau_table table;
        const struct profile_thread *thread = &profile->threads[i];
        error = tau_table_build(&table, profile, thread)
                    ? tau_write_table(folder, prefix, profile, thread, &table)
                    : ENOMEM;
    }
    return error;
}
