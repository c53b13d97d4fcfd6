/* A thread's samples under the names that TAU's text gives them. */
#ifndef TARRY_FORMAT_TAU_SAMPLES_H
#define TARRY_FORMAT_TAU_SAMPLES_H

#include "format/profile.h"

struct tau_sample {
    const char *name; /* "[SAMPLE] f(int) [{/path/a.cpp} {12}]"; many samples may have one name */
    uint32_t node;
    uint64_t count;
    double time; /* microseconds of CPU time */
};

/* Returns how many there are: none unless the run asked for such rows. They live in the profile's
 * memory; `*samples` is NULL if that ran out. */
size_t tau_samples_list(struct tau_sample **samples, struct profile *profile,
                        const struct profile_thread *thread);

/* As symbols_api.sample, for any thread; NULL if code cannot be named. The runtime and the commands
 * each define it. */
const char *tau_sample_function(const struct profile_module *module, uint64_t address, const char **file,
                                int *line);

#endif
