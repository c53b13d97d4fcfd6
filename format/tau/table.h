/* One thread of a profile as TAU would hold it, and the one writer of TAU's text profile. */
#ifndef TARRY_FORMAT_TAU_TABLE_H
#define TARRY_FORMAT_TAU_TABLE_H

#include "format/profile.h"

#include <stdio.h>

/* Joins the groups of a row whose time is an estimate. */
#define TAU_GROUP_ESTIMATED "TARRY_ESTIMATED"

struct tau_row {
    const char *name, *group; /* with no line break */
    uint64_t calls, child_calls;
    struct profile_counter *values; /* one for each metric; time is in whole microseconds */
    uint32_t timer;                 /* of a flat row; 0 for call paths, phases and samples */
    bool estimated;
};

struct tau_event {
    const char *name;
    struct profile_moments moments;
};

struct tau_table {
    struct tau_row *rows;
    struct tau_event *events;
    size_t row_count, event_count;
};

/* Builds the rows and events that the run's own settings, kept in its metadata, ask for.
 * They live in the profile's memory. False if that ran out. */
bool tau_table_build(struct tau_table *table, struct profile *profile, const struct profile_thread *thread);

/* These write a blank before each number. Values need the C locale. */
void tau_write_count(FILE *file, uint64_t count);
void tau_write_value(FILE *file, double value);
void tau_write_moments(FILE *file, const struct profile_moments *moments);
/* Makes a metric's name fit for a folder's name, or for the word that heads a file. */
void tau_spell_metric(char *name);

/* Writes <metadata>...</metadata> on one line. */
void tau_write_metadata(FILE *file, const struct profile *profile, const struct profile_thread *thread,
                        const char *metric_name);
/* Writes text as the content of an XML element. */
void tau_write_xml_text(FILE *file, const char *text);

/* The folder of a metric's files: `folder` itself, or its MULTI__ folder. False if it does not fit. */
bool tau_metric_folder(char *result, size_t size, const char *folder, const struct profile *profile,
                       uint32_t metric);

/* Writes FOLDER/[MULTI__METRIC/]PREFIX.N.C.T for each metric; each file appears whole or not at
 * all, whatever the locale. Returns 0 or an errno. */
int tau_write_table(const char *folder, const char *prefix, const struct profile *profile,
                    const struct profile_thread *thread, const struct tau_table *table);
/* Builds and writes every thread's table. Returns 0 or an errno. */
int tau_write_profile(const char *folder, const char *prefix, struct profile *profile);

#endif
