/* What is wrong with a run's files, collected while they are read, for every command to print. */
#ifndef TARRY_READER_SUPPORT_PROBLEMS_H
#define TARRY_READER_SUPPORT_PROBLEMS_H

#include "reader/support/packing.h"

/* The domain of the reader's errors. Their messages are whole, and safe for a terminal. */
#define READ_ERROR g_quark_from_static_string("tarry-read")

enum problem_kind {
    PROBLEM_BAD_FILE,      /* left out: totals are incomplete */
    PROBLEM_MISSING_RANKS, /* totals are incomplete */
    PROBLEM_AMBIGUOUS,     /* the files could be grouped into runs, or read, in another way */
    PROBLEM_OTHER_RUNS,    /* only a note */
};

struct problem {
    enum problem_kind kind;
    char *text; /* one line, safe for a terminal: "./profile.2.0.0 is cut short" */
};

struct problems;

struct problems *problems_new(void);
void problems_free(struct problems *problems);
/* From any thread. A problem that is already known is not added again. */
void problems_add(struct problems *problems, enum problem_kind kind, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* Sorted by kind and text; valid until the next one is added. */
const struct problem *problems_list(struct problems *problems, size_t *count);
/* Whether any data of the run is left out. A view must then say so beside its totals. */
bool problems_leave_gaps(struct problems *problems);
/* On stderr, as "COMMAND: text"; of many bad files, the first ten and their number.
 * Call it after the last walk, which is when bad files come to light. */
void problems_print(struct problems *problems, const char *command);

void problems_pack(struct problems *problems, GString *packed);
/* Adds what problems_pack wrote. */
void problems_unpack(struct problems *problems, struct unpacker *from);

/* Ends the program with a message and status 2. */
G_GNUC_NORETURN void read_out_of_memory(void);
/* Makes GLib's failed allocations end the same way, and not in a crash. */
void read_catch_out_of_memory(void);

/* Sets a READ_ERROR and returns false. */
bool read_fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
