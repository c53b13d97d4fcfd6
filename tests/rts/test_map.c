/* The lock-free table against a plain array, and while it grows under its readers. */
#include "rts/pair_map.h"
#include "rts/rts.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum { SIDE = 70, KEYS = SIDE * SIDE, STEPS = 50000, HANDLE_DISTANCE = 4096 };

static unsigned short seed[3] = {7, 8, 9};

static uint64_t below(uint64_t limit)
{
    return (uint64_t)nrand48(seed) % limit;
}

static void words_hold_what_was_set_last(void **state)
{
    (void)state;
    static struct map map;
    static uintptr_t expected[KEYS];
    for (int step = 0; step < STEPS; step++) {
        uint64_t i = below(KEYS), key = (i + 1) * HANDLE_DISTANCE, value = below(3), guess = below(3);
        assert_int_equal(map_get(&map, key), expected[i]);
        if (step % 2) {
            assert_true(map_set(&map, key, expected[i] = value));
        } else {
            assert_int_equal(map_replace(&map, key, guess, value), guess == expected[i]);
            expected[i] = guess == expected[i] ? value : expected[i];
        }
    }
    assert_false(map_set(&map, 0, 1));
    assert_int_equal(map_get(&map, 0), 0);
}

static void pairs_differ_by_either_word(void **state)
{
    (void)state;
    static struct pair_map map;
    static char values[STEPS], *expected[SIDE][SIDE];
    RTS_LOCKED;
    for (int step = 0; step < STEPS; step++) {
        uint64_t a = below(SIDE), b = below(SIDE);
        assert_ptr_equal(pair_map_get(&map, a, -b), expected[a][b]);
        assert_true(pair_map_put(&map, a, -b, expected[a][b] = &values[step]));
    }
}

static struct pair_map shared;

/* Fills in where each key's value is. */
static void *keep_all(void *places)
{
    for (uint64_t key = 0; key < KEYS; key++) {
        uint64_t *value = pair_map_keep(&shared, key, key % 3, &key, sizeof key);
        ((uint64_t **)places)[key] = *value == key ? value : NULL;
    }
    return NULL;
}

static void racing_threads_get_one_value_for_a_key(void **state)
{
    (void)state;
    enum { THREADS = 4 };
    static uint64_t *places[THREADS][KEYS];
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, keep_all, places[i]), 0);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        for (uint64_t key = 0; key < KEYS; key++) {
            assert_non_null(places[i][key]);
            assert_ptr_equal(places[i][key], pair_map_get(&shared, key, key % 3));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(words_hold_what_was_set_last),
        cmocka_unit_test(pairs_differ_by_either_word),
        cmocka_unit_test(racing_threads_get_one_value_for_a_key),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
