/* Decides which differences are real. */
#include "analyses/diff/diff.h"

#include <math.h>

/* Under the usual 0.05, so that false alarms stay clear of 5 in 100 even where noise passes the threshold. */
static const double SIGNIFICANCE_LEVEL = 0.035;

static void summarise(struct diff_figures *side, const double *times, const double *calls, size_t count)
{
    side->median = significance_median(times, count);
    side->calls = significance_median(calls, count);
    side->min = side->max = times[0];
    for (size_t i = 1; i < count; i++) {
        side->min = MIN(side->min, times[i]);
        side->max = MAX(side->max, times[i]);
    }
}

static void measure(struct diff_row *row, struct sample_shape shape)
{
    struct diff_figures *old = &row->sides[DIFF_OLD], *new = &row->sides[DIFF_NEW];
    summarise(old, row->times, row->calls, shape.old_count);
    summarise(new, row->times + shape.old_count, row->calls + shape.old_count, shape.new_count);
    row->difference = new->median - old->median;
    row->change = row->difference == 0 ? 0 : row->difference / old->median;
    row->p = row->corrected_p = NAN;
}

static const struct diff_row *whole_run(const struct diff *diff)
{
    return diff->rows[DIFF_RUN]->pdata[0];
}

static double least_time(const struct diff *diff)
{
    return diff->rules.least_share * whole_run(diff)->sides[DIFF_OLD].median;
}

static bool is_large(const struct diff *diff, const struct diff_row *row)
{
    return MAX(row->sides[DIFF_OLD].median, row->sides[DIFF_NEW].median) >= least_time(diff);
}

static bool passes_threshold(const struct diff *diff, const struct diff_row *row, double difference)
{
    return difference != 0 && fabs(difference) >= diff->rules.threshold * row->sides[DIFF_OLD].median;
}

/* Whether a change of a sampled function is over three standard errors of counting. */
static bool outweighs_sampling(const struct diff_row *row)
{
    double variance = 0;
    for (int i = 0; i < DIFF_SIDES; i++)
        variance += pow(row->sides[i].median, 2) / MAX(row->sides[i].calls, 1);
    return fabs(row->difference) > 3 * sqrt(variance);
}

/* With too few runs to test. Waiting is what varies most from run to run, so it has to show in the
 * whole run's time as well. */
static bool is_plain_change(const struct diff *diff, const struct diff_row *row, enum diff_kind kind)
{
    const struct diff_figures *old = &row->sides[DIFF_OLD], *new = &row->sides[DIFF_NEW];
    double gap = MAX(new->min - old->max, old->min - new->max);
    bool apart = gap > MAX(old->max - old->min, new->max - new->min);
    if (!apart || row->mpi_setup || fabs(row->difference) < least_time(diff))
        return false;
    if (kind == DIFF_FUNCTION)
        return outweighs_sampling(row);
    double waiting = significance_median(row->waiting + diff->shape.old_count, diff->shape.new_count) -
                     significance_median(row->waiting, diff->shape.old_count);
    double sign = copysign(1, row->difference), working = row->difference - waiting;
    return (sign * working >= least_time(diff) && passes_threshold(diff, row, working)) ||
           sign * whole_run(diff)->difference >= MAX(least_time(diff), fabs(row->difference) / 2);
}

static enum diff_verdict verdict(const struct diff *diff, const struct diff_row *row, enum diff_kind kind)
{
    if (!row->selected || !is_large(diff, row) || !diff_is_judged(diff))
        return DIFF_SAME;
    if (!row->sides[DIFF_OLD].present || !row->sides[DIFF_NEW].present) {
        /* A rebuilt program leaves the old run's samples without names. */
        return kind == DIFF_FUNCTION ? DIFF_SAME : row->sides[DIFF_NEW].present ? DIFF_ADDED : DIFF_REMOVED;
    }
    bool real =
        diff->noise_measured ? row->corrected_p <= SIGNIFICANCE_LEVEL : is_plain_change(diff, row, kind);
    if (!real || !passes_threshold(diff, row, row->difference))
        return DIFF_SAME;
    return row->difference > 0 ? DIFF_SLOWER : DIFF_FASTER;
}

static void test(const struct diff *diff, GPtrArray *rows)
{
    g_autofree const double **samples = g_new0(const double *, rows->len);
    g_autofree double *corrected = g_new0(double, rows->len);
    for (unsigned i = 0; i < rows->len; i++)
        samples[i] = ((struct diff_row *)rows->pdata[i])->times;
    significance_correct(samples, rows->len, diff->shape, corrected);
    for (unsigned i = 0; i < rows->len; i++) {
        struct diff_row *row = rows->pdata[i];
        row->p = significance_mann_whitney(row->times, diff->shape);
        row->corrected_p = MAX(row->p, corrected[i]);
    }
}

static void mark_explained_paths(GPtrArray *paths)
{
    for (unsigned i = 0; i < paths->len; i++) {
        const struct diff_row *row = paths->pdata[i];
        struct diff_row *parent = (struct diff_row *)row->parent;
        if (parent && row->verdict != DIFF_SAME && fabs(row->difference / parent->difference - 1) < 0.2)
            parent->explained = true;
    }
}

void diff_judge(struct diff *diff, struct diff_rules rules)
{
    diff->rules = rules;
    diff->noise_measured = significance_least_p(diff->shape) <= SIGNIFICANCE_LEVEL;
    g_autoptr(GPtrArray) tested = g_ptr_array_new();
    for (int kind = 0; kind < DIFF_KINDS; kind++) {
        for (unsigned i = 0; diff_has_kind(diff, kind) && i < diff->rows[kind]->len; i++) {
            struct diff_row *row = diff->rows[kind]->pdata[i];
            measure(row, diff->shape);
            if (row->selected && is_large(diff, row) && row->sides[DIFF_OLD].present &&
                row->sides[DIFF_NEW].present)
                g_ptr_array_add(tested, row);
        }
    }
    if (diff->noise_measured)
        test(diff, tested);
    for (int kind = 0; kind < DIFF_KINDS; kind++) {
        for (unsigned i = 0; diff_has_kind(diff, kind) && i < diff->rows[kind]->len; i++) {
            struct diff_row *row = diff->rows[kind]->pdata[i];
            row->verdict = verdict(diff, row, kind);
        }
    }
    mark_explained_paths(diff->rows[DIFF_PATH]);
}

const struct diff_row *diff_worst_slowdown(const struct diff *diff)
{
    const struct diff_row *worst = NULL;
    for (int kind = 0; kind < DIFF_KINDS; kind++) {
        for (unsigned i = 0; i < diff->rows[kind]->len; i++) {
            const struct diff_row *row = diff->rows[kind]->pdata[i];
            if (row->verdict == DIFF_SLOWER && (!worst || row->change > worst->change * (1 + 1e-9)))
                worst = row;
        }
    }
    return worst;
}
