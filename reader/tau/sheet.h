/* One thread and one metric as TAU's files hold them, and the parsers of those files. */
#ifndef TARRY_READER_TAU_SHEET_H
#define TARRY_READER_TAU_SHEET_H

#include "format/tau/table.h"
#include "reader/runs/source.h"
#include "reader/tau/xml.h"

#define SHEET_HEADING "templated_functions"
#define SHEET_METRIC_HEADING SHEET_HEADING "_MULTI_"
#define SHEET_FOLDER_PREFIX "MULTI__"

struct sheet_row {
    struct profile_string name;
    const char *group;
    double calls, child_calls, exclusive, inclusive;
    double squares; /* of exclusive time, in the oldest files */
};

struct sheet_event {
    struct profile_string name;
    double count, max, min, mean, squares;
};

/* Starts as zeroes, and keeps its memory for the next file. Its strings lie in `text`. */
struct sheet {
    struct buffer text;
    uint32_t thread;
    const char *heading; /* as in "templated_functions_MULTI_TIME" */
    const char *metric;
    struct span metadata; /* XML, not yet decoded */
    bool has_squares;
    struct sheet_row *rows;
    struct sheet_event *events;
    size_t row_count, event_count, row_capacity, event_capacity;
    const char *doubt; /* a fault that leaves the rest of it usable; or NULL */
};

void sheet_clear(struct sheet *sheet);
/* Empties it but for its text. */
void sheet_reset(struct sheet *sheet);
/* These check the item, and return a fault. An event that is no number is only left out. */
const char *sheet_add_row(struct sheet *sheet, const struct sheet_row *row);
const char *sheet_add_event(struct sheet *sheet, const struct sheet_event *event);

bool sheet_holds_times(const struct sheet *sheet);
/* The variance of an event's values, where rounding has not swamped it; else the nearest that its
 * extremes allow. */
double sheet_event_variance(const struct sheet_event *event);
struct profile_moments sheet_event_moments(const struct sheet_event *event);

/* Takes blanks and a number off the front of NUL-terminated text. */
bool sheet_take_number(char **text, double *number);
bool sheet_take_event_numbers(char **text, struct sheet_event *event);

/* What a native thread's text file for this metric holds. It lasts as long as the profile. Returns a fault.
 */
const char *sheet_of_thread(struct sheet *sheet, struct profile *profile, const struct profile_thread *thread,
                            uint32_t metric);
/* The other way: a thread's sheets as a table, in the memory of the profile that was made of them. */
bool sheet_to_table(struct tau_table *table, struct profile *profile, const struct sheet *sheets);

/* TAU's profile.N.C.T. These return a fault. */

/* Checks the first lines, of which `text` may hold only a part. Sets `metadata`. */
const char *tau_text_parse_head(struct sheet *sheet);
const char *tau_text_parse(struct sheet *sheet);

#endif
