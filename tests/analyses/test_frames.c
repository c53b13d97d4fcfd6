/* The figures of `tarry frames`, against counting by the microsecond. */
#include "analyses/flow/frame_figures.h"
#include "reader/support/sorting.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { STAGES = 4, FRAMES = 12, LATEST = 60 };

static void assert_close(double actual, double expected)
{
    if (!(actual - expected < 1e-9 && expected - actual < 1e-9))
        fail_msg("%.12g is not %.12g", actual, expected);
}

static void sorting_is_stable(void **state)
{
    (void)state;
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    for (int round = 0; round < 2000; round++) {
        struct keyed items[50];
        size_t count = (size_t)g_rand_int_range(chance, 0, round % 2 ? 6 : 50);
        int shift = g_rand_int_range(chance, 0, 55), most = round % 3 ? 4 : 1000;
        uint64_t keys[50], seen = 0;
        for (size_t i = 0; i < count; i++)
            items[i] = (struct keyed){keys[i] = (uint64_t)g_rand_int_range(chance, 0, most) << shift, i};
        sort_keyed(items, count);
        for (size_t i = 0; i < count; i++) {
            seen |= UINT64_C(1) << items[i].index;
            assert_int_equal(items[i].key, keys[items[i].index]);
            assert_true(!i || items[i - 1].key < items[i].key ||
                        (items[i - 1].key == items[i].key && items[i - 1].index < items[i].index));
        }
        assert_int_equal(seen, (UINT64_C(1) << count) - 1);
    }
}

static void percentiles_are_by_nearest_rank(void **state)
{
    (void)state;
    struct frame_event events[200];
    for (int i = 0; i < 200; i++)
        events[i] =
            (struct frame_event){.frame = (uint64_t)i, .start = 200 * i, .end = 200 * i + 1 + i * 7 % 200};
    struct frame_stage stage = {.concurrency = 1};
    struct frame_pipeline pipeline = {
        .stages = &stage, .stage_count = 1, .events = events, .event_count = 200};
    frame_figures_compute(&pipeline, false);
    assert_close(stage.latency.mean, 100.5);
    assert_close(stage.latency.median, 100);
    assert_close(stage.latency.p99, 198);
    assert_close(stage.latency.worst, 200);
    assert_close(pipeline.latency.p99, 198);
}

static void check_overlap(const struct frame_pipeline *pipeline)
{
    double busy[STAGES] = {0}, shared[STAGES] = {0}, working = 0, overlapped = 0, span = 0;
    for (int now = 0; now < 2 * LATEST; now++) {
        unsigned at_work = 0;
        for (const struct frame_event *event = pipeline->events;
             event < pipeline->events + pipeline->event_count; event++) {
            at_work |= (unsigned)(event->start <= now && now < event->end) << event->stage;
            span = MAX(span, event->end);
        }
        bool several = at_work & (at_work - 1);
        working += at_work != 0;
        overlapped += several;
        for (int stage = 0; stage < STAGES; stage++) {
            busy[stage] += at_work >> stage & 1;
            shared[stage] += several && at_work >> stage & 1;
        }
    }
    assert_close(pipeline->overlap, overlapped / working);
    assert_close(pipeline->throughput / 1e6, FRAMES / span);
    for (int stage = 0; stage < STAGES; stage++) {
        assert_close(pipeline->stages[stage].busy, busy[stage] / span);
        assert_close(pipeline->stages[stage].overlap, shared[stage] / busy[stage]);
    }
}

static void overlap_of_random_events(void **state)
{
    (void)state;
    g_autoptr(GRand) chance = g_rand_new_with_seed(2);
    for (int round = 0; round < 200; round++) {
        struct frame_event events[STAGES * FRAMES];
        struct frame_stage stages[STAGES] = {{0}};
        for (int i = 0; i < STAGES * FRAMES; i++) {
            int start = i ? g_rand_int_range(chance, 0, LATEST) : 0;
            events[i] =
                (struct frame_event){.frame = (uint64_t)(i % FRAMES),
                                     .stage = (uint32_t)(i / FRAMES),
                                     .start = start,
                                     .end = start + g_rand_int_range(chance, i % FRAMES == 0, 3 + round % 8)};
        }
        struct frame_pipeline pipeline = {
            .stages = stages, .stage_count = STAGES, .events = events, .event_count = G_N_ELEMENTS(events)};
        frame_figures_compute(&pipeline, false);
        check_overlap(&pipeline);
    }
}

/* Rank 0 runs the first stage and rank 1 the second, so they share their frames. */
static void stages_on_different_ranks(void **state)
{
    (void)state;
    struct frame_event events[] = {{.frame = 0, .start = 0, .end = 2},
                                   {.frame = 1, .start = 2, .end = 4},
                                   {.frame = 0, .start = 2, .end = 5, .rank = 1, .stage = 1},
                                   {.frame = 1, .start = 5, .end = 8, .rank = 1, .stage = 1}};
    struct frame_stage stages[] = {{.concurrency = 1}, {.concurrency = 1}};
    struct frame_pipeline pipeline = {
        .process_count = 2, .stages = stages, .stage_count = 2, .events = events, .event_count = 4};
    frame_figures_compute(&pipeline, false);
    assert_int_equal(pipeline.frame_count, 2);
    assert_int_equal(pipeline.limiting, 1);
    assert_close(pipeline.latency.worst, 6);
    assert_close(pipeline.overlap, 0.25);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorting_is_stable), cmocka_unit_test(percentiles_are_by_nearest_rank),
        cmocka_unit_test(overlap_of_random_events), cmocka_unit_test(stages_on_different_ranks)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
