/* Reads TAU's merged profile, tauprofile.xml, one thread at a time. Private to the reader. */
#ifndef TARRY_READER_TAU_MERGED_H
#define TARRY_READER_TAU_MERGED_H

#include "reader/runs/head.h"
#include "reader/tau/sheet.h"

enum { MOST_METRICS = IMAGE_MAX_COUNTERS + 1 };

/* Adds a head for each thread, up to `most`, and one with a fault if the file is bad from some point
 * on; so at least one. `name` outlives the heads. */
void merged_find_threads(const char *folder, const char *name, size_t most, GArray *heads,
                         struct run_file *definitions);

/* The names that hold for all threads. Takes over `text`, which may be empty. */
struct xml_definitions *merged_define(struct buffer text);
void merged_free_definitions(struct xml_definitions *definitions);

/* Parses the thread in sheets[0].text into a sheet for each metric, of which there is room for
 * MOST_METRICS. Returns a fault. */
const char *merged_parse(const struct xml_definitions *shared, struct sheet *sheets, uint32_t *metric_count);

#endif
