/* Whether two sets of runs differ by more than their noise. */
#ifndef TARRY_ANALYSES_DIFF_SIGNIFICANCE_H
#define TARRY_ANALYSES_DIFF_SIGNIFICANCE_H

#include <stddef.h>

/* A sample holds one value for each old run, then one for each new run. */
struct sample_shape {
    size_t old_count, new_count;
};

double significance_median(const double *values, size_t count);

/* The least p that so many runs can give. */
double significance_least_p(struct sample_shape shape);

/* Two-sided Mann-Whitney U test. Exact, ties included, up to 40 runs in all; beyond that from the
 * normal distribution. */
double significance_mann_whitney(const double *sample, struct sample_shape shape);

/* For `count` samples of the same runs, corrects each p for the others: judging by `corrected`, the
 * chance of any false alarm is that of a single test. The same input gives the same result. */
void significance_correct(const double *const *samples, size_t count, struct sample_shape shape,
                          double *corrected);

#endif
