/* Random enters and exits, checked against a plain model that is fed the same clock readings. */
#include "profiler/timing.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { TIMERS = 40, DEEPEST = 400, STEPS = 20000, THREADS = 4 };

struct model {
    unsigned seed;
    int timer_count, depth_sought;
    uint32_t thread;
    struct {
        uint64_t calls, child_calls, inclusive, exclusive, shortest, longest;
        double squares;
        int open;
    } timers[TIMERS];
};

static tarry_timer *timers[TIMERS];

static void *play(void *argument)
{
    struct model *model = argument;
    struct {
        int timer;
        uint64_t start, children;
    } stack[DEEPEST] = {0};
    model->thread = (uint32_t)tarry_thread();
    for (int step = 0, depth = 0; step < STEPS || depth; step++) {
        int odds = depth < model->depth_sought ? 70 : 30;
        if (step < STEPS && depth < DEEPEST && (!depth || rand_r(&model->seed) % 100 < odds)) {
            int timer = rand_r(&model->seed) % model->timer_count;
            if (depth)
                model->timers[stack[depth - 1].timer].child_calls++;
            model->timers[timer].calls++;
            model->timers[timer].open++;
            stack[depth].timer = timer;
            stack[depth].children = 0;
            stack[depth++].start = profiler_enter(timers[timer]).start;
            continue;
        }
        depth--;
        uint64_t elapsed = profiler_exit(timers[stack[depth].timer]) - stack[depth].start;
        __typeof__(&model->timers[0]) totals = &model->timers[stack[depth].timer];
        totals->inclusive += --totals->open ? 0 : elapsed;
        totals->exclusive += elapsed - stack[depth].children;
        totals->squares += pow((double)(elapsed - stack[depth].children), 2);
        totals->shortest = !totals->longest || elapsed < totals->shortest ? elapsed : totals->shortest;
        totals->longest = elapsed > totals->longest ? elapsed : totals->longest;
        if (depth)
            stack[depth - 1].children += elapsed;
    }
    return NULL;
}

static void assert_close(double got, double wanted)
{
    if (fabs(got - wanted) > 1e-3 + 1e-9 * wanted)
        fail_msg("%.17g is not %.17g", got, wanted);
}

static void compare(const struct profile *profile, const struct model *model)
{
    const struct profile_thread *thread = &profile->threads[model->thread];
    double tick = profile->microseconds_per_tick;
    for (int timer = 0; timer < TIMERS; timer++) {
        struct profile_totals flat = {0};
        for (uint32_t n = NODE_ROOT; n < thread->node_count; n++)
            if (thread->nodes[n].timer == profiler_timer_id(timers[timer]))
                profile_add_flat(&flat, &thread->nodes[n]);
        assert_int_equal(flat.calls, model->timers[timer].calls);
        assert_int_equal(flat.child_calls, model->timers[timer].child_calls);
        assert_close(flat.inclusive / tick, (double)model->timers[timer].inclusive);
        assert_close(flat.exclusive / tick, (double)model->timers[timer].exclusive);
        assert_close(flat.shortest / tick, (double)model->timers[timer].shortest);
        assert_close(flat.longest / tick, (double)model->timers[timer].longest);
        assert_close(flat.exclusive_squares / tick / tick, model->timers[timer].squares);
    }
}

static void play_on_threads(unsigned seed, int depth_sought)
{
    struct model models[THREADS];
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        models[i] = (struct model){.seed = seed + i,
                                   .timer_count = 1 + i * (TIMERS - 1) / (THREADS - 1),
                                   .depth_sought = depth_sought};
        assert_int_equal(pthread_create(&threads[i], NULL, play, &models[i]), 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    struct profile profile = {0};
    assert_true(profiler_snapshot(&profile));
    for (int i = 0; i < THREADS; i++)
        compare(&profile, &models[i]);
    profile_free(&profile);
}

static void shallow_trees(void **state)
{
    (void)state;
    play_on_threads(1, 3);
}

static void trees_at_and_past_the_depth_limit(void **state)
{
    (void)state;
    play_on_threads(10, 128);
    play_on_threads(20, 380);
}

static void trees_past_the_node_limit(void **state)
{
    (void)state;
    rts_settings.max_paths = 50;
    play_on_threads(30, 8);
}

/* The state in which a kill leaves a call whose frame is popped but whose inclusive time is not yet added. */
static void an_update_cut_short_is_mended(void **state)
{
    (void)state;
    tarry_timer_enter(timers[0]);
    struct image_node *node = profiler_self.top->cached_node;
    tarry_timer_enter(timers[1]);
    tarry_timer_exit(timers[1]);
    tarry_timer_exit(timers[0]);
    uint64_t whole = node->inclusive;
    node->inclusive = 0;
    struct profile profile = {0};
    assert_true(profiler_snapshot(&profile));
    assert_close(profile.threads[0].nodes[node->id].totals.inclusive / profile.microseconds_per_tick,
                 (double)whole);
    profile_free(&profile);
}

static void estimates_never_exceed_their_parent(void **state)
{
    (void)state;
    struct image_node *children[2];
    tarry_timer_enter(timers[2]);
    struct image_node *parent = profiler_self.top->cached_node;
    for (int i = 0; i < 2; i++) {
        tarry_timer_enter(timers[i]);
        children[i] = profiler_self.top->cached_node;
        tarry_timer_exit(timers[i]);
        children[i]->flags |= NODE_ESTIMATED;
        children[i]->exclusive = (int64_t)(children[i]->inclusive = i ? 900 : 300);
    }
    tarry_timer_exit(timers[2]);
    parent->inclusive = 1000;
    parent->exclusive = -200;
    struct profile profile = {0};
    assert_true(profiler_snapshot(&profile));
    const struct profile_node *nodes = profile.threads[0].nodes;
    assert_close(nodes[parent->id].totals.inclusive / profile.microseconds_per_tick, 1000);
    assert_close(nodes[parent->id].totals.exclusive, 0);
    assert_close(nodes[children[0]->id].totals.inclusive / profile.microseconds_per_tick, 250);
    assert_close(nodes[children[1]->id].totals.exclusive / profile.microseconds_per_tick, 750);
    profile_free(&profile);
}

int main(void)
{
    for (int i = 0; i < TIMERS; i++) {
        char name[32];
        snprintf(name, sizeof name, "timer %d", i);
        timers[i] = tarry_timer_find(name, "", TARRY_GROUP_USER, "TAU_USER", 0);
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shallow_trees),
        cmocka_unit_test(trees_at_and_past_the_depth_limit),
        cmocka_unit_test(trees_past_the_node_limit),
        cmocka_unit_test(an_update_cut_short_is_mended),
        cmocka_unit_test(estimates_never_exceed_their_parent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
