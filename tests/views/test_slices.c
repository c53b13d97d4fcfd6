/* The timeline's merging of calls loses no time, and keeps what is long enough to see. */
#include "views/html/slices.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void merging_keeps_sums_shares_and_long_calls(void **state)
{
    (void)state;
    enum { MOST = 4000, STEPS = 200000, WORK = 700, WAIT = 300, PAUSE = 50000000 };
    struct slices slices = slices_make(MOST);
    GArray *row = slices_new_row(&slices);
    int64_t now = 0, pause_start = 0;
    for (int step = 0; step < STEPS; step++) {
        slices_add(&slices, row, 0, now, now + WORK);
        slices_add(&slices, row, 1, now + WORK, now + WORK + WAIT);
        now += WORK + WAIT + 10;
        if (step == STEPS / 3) {
            slices_add(&slices, row, 2, pause_start = now, now + PAUSE);
            now += PAUSE;
        }
    }
    assert_in_range(row->len, MOST / 3, MOST);
    int64_t busy[3] = {0}, end = 0;
    uint64_t calls = 0;
    for (guint i = 0; i < row->len; i++) {
        const struct slice *slice = &g_array_index(row, struct slice, i);
        assert_true(slice->start >= end && slice->end - slice->start >= slice->busy);
        assert_true(slice->timer != 2 || (slice->start == pause_start && slice->calls == 1));
        end = slice->end;
        busy[slice->timer] += slice->busy;
        calls += slice->calls;
    }
    assert_int_equal(calls, 2 * STEPS + 1);
    assert_int_equal(busy[2], PAUSE);
    assert_int_equal(busy[0] + busy[1], (WORK + WAIT) * STEPS);
    assert_in_range(busy[1] / STEPS, WAIT - 30, WAIT + 30);
    slices_clear(&slices);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(merging_keeps_sums_shares_and_long_calls)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
