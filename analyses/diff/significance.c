#include "analyses/diff/significance.h"

#include "base/macros.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_EXACT_RUNS = 40, MOST_SPLITS = 5000 };

static int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return COMPARE(a, b);
}

double significance_median(const double *values, size_t count)
{
    if (count == 1)
        return values[0];
    g_autofree double *sorted = memcpy(g_new(double, count), values, count * sizeof *values);
    qsort(sorted, count, sizeof *sorted, compare_doubles);
    return (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
}

static size_t run_count(struct sample_shape shape)
{
    return shape.old_count + shape.new_count;
}

static double split_count(struct sample_shape shape)
{
    double splits = 1;
    for (size_t i = 1; i <= shape.new_count; i++)
        splits = splits * (double)(shape.old_count + i) / (double)i;
    return splits;
}

double significance_least_p(struct sample_shape shape)
{
    return MIN(1, 2 / split_count(shape));
}

/* Twice the distance of a value's rank from the middle one: whole even where ties share a rank. */
static int centred_rank(const double *sample, size_t runs, size_t run)
{
    int rank = 0;
    for (size_t other = 0; other < runs; other++)
        rank += compare_doubles(&sample[run], &sample[other]);
    return rank;
}

/* The share of all ways to pick the new runs whose ranks sum to at least `observed` either way. */
static double exact_tail(const int *ranks, struct sample_shape shape, int observed)
{
    int runs = (int)run_count(shape), reach = runs * runs / 4, width = 2 * reach + 1;
    g_autofree double *ways = g_new0(double, (shape.new_count + 1) * width); /* [picked][sum + reach] */
    ways[reach] = 1;
    for (int run = 0; run < runs; run++)
        for (int picked = MIN(run + 1, (int)shape.new_count); picked > 0; picked--)
            for (int sum = MAX(0, ranks[run]); sum < width + MIN(0, ranks[run]); sum++)
                ways[picked * width + sum] += ways[(picked - 1) * width + sum - ranks[run]];
    double tail = 0;
    for (int sum = 0; sum < width; sum++)
        if (abs(sum - reach) >= observed)
            tail += ways[shape.new_count * width + sum];
    return tail / split_count(shape);
}

double significance_mann_whitney(const double *sample, struct sample_shape shape)
{
    size_t runs = run_count(shape);
    g_autofree int *ranks = g_new0(int, runs);
    double sum = 0, squares = 0;
    for (size_t run = 0; run < runs; run++) {
        ranks[run] = centred_rank(sample, runs, run);
        squares += (double)ranks[run] * ranks[run];
        sum += run < shape.old_count ? 0 : ranks[run];
    }
    if (sum == 0)
        return 1;
    if (runs <= MOST_EXACT_RUNS)
        return MIN(1, exact_tail(ranks, shape, (int)fabs(sum)));
    double variance = squares * (double)(shape.old_count * shape.new_count) / (double)(runs * (runs - 1));
    return erfc((fabs(sum) - 1) / sqrt(2 * variance));
}

/* The correction is Westfall and Young's step-down: deal the runs to the two sides in every way, and
 * count how often any timer then looks as changed as this one really does. Holm's would do for many
 * runs, but with five a side it could never call a change among more than six timers. */

struct scored_sample {
    size_t index;
    double *ranks, *deviations; /* by run; any of the deviations sum to at most 1/2 */
    double observed;
    size_t matched; /* splits in which this sample or a weaker one scores as high */
};

/* The rank sum, with the distance between the sides' means to break its many ties. */
static double score(const struct scored_sample *sample, const size_t *new_runs, size_t count)
{
    double ranks = 0, deviations = 0;
    for (size_t i = 0; i < count; i++) {
        ranks += sample->ranks[new_runs[i]];
        deviations += sample->deviations[new_runs[i]];
    }
    return fabs(ranks) + deviations * deviations;
}

static void prepare(struct scored_sample *scored, const double *sample, size_t runs)
{
    double mean = 0, squares = 0;
    for (size_t run = 0; run < runs; run++)
        mean += sample[run] / (double)runs;
    for (size_t run = 0; run < runs; run++)
        squares += (sample[run] - mean) * (sample[run] - mean);
    scored->ranks = g_new(double, runs);
    scored->deviations = g_new(double, runs);
    for (size_t run = 0; run < runs; run++) {
        scored->ranks[run] = centred_rank(sample, runs, run);
        scored->deviations[run] = squares > 0 ? (sample[run] - mean) / sqrt(squares * (double)runs) : 0;
    }
}

static int weakest_first(const void *left, const void *right)
{
    return compare_doubles(&((const struct scored_sample *)left)->observed,
                           &((const struct scored_sample *)right)->observed);
}

static void count_split(struct scored_sample *scored, size_t count, const size_t *new_runs, size_t new_count)
{
    const double rounding = 1e-9;
    double highest = 0;
    for (size_t i = 0; i < count; i++) {
        highest = fmax(highest, score(&scored[i], new_runs, new_count));
        scored[i].matched += highest >= scored[i].observed - rounding;
    }
}

/* Steps from the last runs, in rising order, down to the first; false after that. */
static bool previous_split(size_t *new_runs, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (new_runs[i] == i)
            continue;
        new_runs[i]--;
        for (size_t lower = 0; lower < i; lower++)
            new_runs[lower] = new_runs[i] - (i - lower);
        return true;
    }
    return false;
}

static void shuffle(size_t *order, struct sample_shape shape, GRand *random)
{
    for (size_t i = 0; i < shape.new_count; i++) {
        size_t other = g_rand_int_range(random, (int)i, (int)run_count(shape)), run = order[other];
        order[other] = order[i];
        order[i] = run;
    }
}

void significance_correct(const double *const *samples, size_t count, struct sample_shape shape,
                          double *corrected)
{
    if (!count)
        return;
    size_t runs = run_count(shape);
    g_autofree size_t *order = g_new0(size_t, runs); /* begins with the runs dealt to the new side */
    for (size_t i = 0; i < runs; i++)
        order[i] = (shape.old_count + i) % runs;

    g_autofree struct scored_sample *scored = g_new0(struct scored_sample, count);
    for (size_t i = 0; i < count; i++) {
        scored[i].index = i;
        prepare(&scored[i], samples[i], runs);
        scored[i].observed = score(&scored[i], order, shape.new_count);
    }
    qsort(scored, count, sizeof *scored, weakest_first);

    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    bool every_split = split_count(shape) <= MOST_SPLITS;
    size_t splits = 0;
    while (splits < MOST_SPLITS) {
        count_split(scored, count, order, shape.new_count);
        splits++;
        if (!every_split)
            shuffle(order, shape, random);
        else if (!previous_split(order, shape.new_count))
            break;
    }

    double p = 0;
    for (size_t i = count; i-- > 0;) {
        p = fmax(p, (double)scored[i].matched / (double)splits);
        corrected[scored[i].index] = p;
        g_free(scored[i].ranks);
        g_free(scored[i].deviations);
    }
}
