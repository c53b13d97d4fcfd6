/* The tests behind `tarry diff`, against trying every split and against their promised error rate. */
#include "analyses/diff/significance.h"

#include <glib.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* How far the U of the runs in `picked` is from its mean. */
static double distance_of_u(const double *sample, int runs, unsigned picked)
{
    double u = 0;
    for (int a = 0; a < runs; a++)
        for (int b = 0; b < runs; b++)
            if (picked >> a & 1 && !(picked >> b & 1))
                u += (sample[a] > sample[b]) - (sample[a] < sample[b]);
    return fabs(u);
}

static void exact_p_is_the_share_of_splits(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int trial = 0; trial < 200; trial++) {
        int old_count = g_rand_int_range(random, 1, 6), new_count = g_rand_int_range(random, 1, 6);
        int runs = old_count + new_count, splits = 0, as_far = 0;
        double sample[10];
        for (int i = 0; i < runs; i++)
            sample[i] = g_rand_int_range(random, 0, 8); /* with many ties */
        double observed = distance_of_u(sample, runs, (1U << old_count) - 1);
        for (unsigned picked = 0; picked < 1U << runs; picked++) {
            splits += __builtin_popcount(picked) == old_count;
            as_far +=
                __builtin_popcount(picked) == old_count && distance_of_u(sample, runs, picked) >= observed;
        }
        assert_float_equal(significance_mann_whitney(sample, (struct sample_shape){old_count, new_count}),
                           (double)as_far / splits, 1e-6);
    }
}

static void many_runs_follow_the_normal_distribution(void **state)
{
    (void)state;
    double sample[60];
    for (int i = 0; i < 30; i++) {
        sample[i] = i;
        sample[30 + i] = i + 4.5;
    }
    /* 25 * 26 / 2 pairs have the old run above: U = 325, of mean 450 and variance 30 * 30 * 61 / 12. */
    assert_float_equal(significance_mann_whitney(sample, (struct sample_shape){30, 30}),
                       erfc((450 - 325 - 0.5) / sqrt(2 * 4575.0)), 1e-6);
}

static void four_runs_a_side_are_the_fewest(void **state)
{
    (void)state;
    assert_float_equal(significance_least_p((struct sample_shape){3, 3}), 0.1, 1e-6);
    assert_float_equal(significance_least_p((struct sample_shape){4, 4}), 2.0 / 70, 1e-6);
}

/* Of `trials` comparisons of timers with skewed noise, those in which the first `watched` raise an alarm. */
static int alarms(struct sample_shape shape, int trials, double first_factor, size_t watched)
{
    enum { TIMERS = 20, MOST_RUNS = 16 };
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    int count = 0;
    for (int trial = 0; trial < trials; trial++) {
        double values[TIMERS][MOST_RUNS], corrected[TIMERS], least = 1;
        const double *samples[TIMERS];
        for (size_t timer = 0; timer < TIMERS; timer++) {
            samples[timer] = values[timer];
            for (size_t run = 0; run < MOST_RUNS; run++)
                values[timer][run] = (timer == 0 && run >= shape.old_count ? first_factor : 1) -
                                     0.01 * log(1 - g_rand_double(random));
        }
        significance_correct(samples, TIMERS, shape, corrected);
        for (size_t timer = 0; timer < watched; timer++)
            least = fmin(least, corrected[timer]);
        count += least <= 0.05;
    }
    return count;
}

static void false_alarms_stay_at_the_level_of_one_test(void **state)
{
    (void)state;
    assert_in_range(alarms((struct sample_shape){5, 5}, 1000, 1, 20), 27, 68); /* 12/252, within 3 sigma */
    assert_in_range(alarms((struct sample_shape){8, 8}, 60, 1, 20), 0, 8);
}

static void one_change_among_many_timers_is_found(void **state)
{
    (void)state;
    assert_in_range(alarms((struct sample_shape){5, 5}, 100, 1.1, 1), 98, 100);
    assert_int_equal(alarms((struct sample_shape){8, 8}, 10, 1.1, 1), 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exact_p_is_the_share_of_splits),
        cmocka_unit_test(many_runs_follow_the_normal_distribution),
        cmocka_unit_test(four_runs_a_side_are_the_fewest),
        cmocka_unit_test(false_alarms_stay_at_the_level_of_one_test),
        cmocka_unit_test(one_change_among_many_timers_is_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
