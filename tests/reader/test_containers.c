/* The containers of the trace reader, against simple models, on seeded random operations. */
#include "analyses/waits/history.h"
#include "analyses/waits/journal.h"
#include "reader/trace/key_table.h"
#include "reader/trace/replay/agenda.h"
#include "reader/trace/rows.h"
#include "views/export/sink.h"

#include <inttypes.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void key_table_matches_an_array(G_GNUC_UNUSED void **state)
{
    enum { KEYS = 3000 };
    static bool present[KEYS];
    g_autoptr(GRand) dice = g_rand_new_with_seed(1);
    struct key_table table = key_table_new();
    for (int step = 0; step < 200000; step++) {
        int number = g_rand_int_range(dice, 0, MIN(KEYS, 8 + step / 20));
        struct key key = {(uint64_t)number % 7, key_pair((uint32_t)number / 7, 5)};
        struct key_slot *slot = key_table_slot(&table, key);
        assert_ptr_equal(slot->value, present[number] ? &present[number] : NULL);
        if (present[number])
            key_table_empty(&table, slot);
        else
            key_table_fill(&table, slot, key, &present[number]);
        present[number] = !present[number];
    }
    key_table_free(&table);
}

static void agenda_gives_the_earliest(G_GNUC_UNUSED void **state)
{
    enum { ITEMS = 50, ABSENT = INT32_MAX };
    struct agenda_item items[ITEMS];
    int64_t times[ITEMS];
    for (int i = 0; i < ITEMS; i++)
        times[i] = ABSENT;
    g_autoptr(GRand) dice = g_rand_new_with_seed(2);
    struct agenda agenda = {0};
    for (int step = 0; step < 50000; step++) {
        int i = g_rand_int_range(dice, 0, ITEMS), time = g_rand_int_range(dice, -40, 40);
        if (times[i] == ABSENT) {
            agenda_add(&agenda, &items[i], times[i] = time);
        } else if (time % 2) {
            agenda_move(&agenda, &items[i], times[i] = time);
        } else {
            agenda_remove(&agenda, &items[i]);
            times[i] = ABSENT;
        }
        int64_t earliest = ABSENT;
        for (int k = 0; k < ITEMS; k++)
            earliest = MIN(earliest, times[k]);
        assert_int_equal(agenda.count ? times[agenda_first(&agenda).item - items] : ABSENT, earliest);
    }
    agenda_free(&agenda);
}

static void shelves_are_as_few_as_the_overlap(G_GNUC_UNUSED void **state)
{
    enum { LENGTH = 5000 };
    static uint32_t overlap[LENGTH];
    int64_t ends[LENGTH] = {0};
    uint32_t levels = 0, most = 0;
    g_autoptr(GRand) dice = g_rand_new_with_seed(3);
    struct shelves *shelves = shelves_new();
    for (int end = 100; end < LENGTH; end += g_rand_int_range(dice, 0, 5)) {
        int start = end - g_rand_int_range(dice, 1, 100);
        uint32_t level = shelves_place(shelves, start, end);
        assert_true(ends[level] <= start);
        ends[level] = end;
        levels = MAX(levels, level + 1);
        for (int time = start; time < end; time++) {
            overlap[time]++;
            most = MAX(most, overlap[time]);
        }
    }
    assert_int_equal(levels, most);
    shelves_free(shelves);
}

static void history_is_exact_when_recent_and_close_when_old(G_GNUC_UNUSED void **state)
{
    enum { EPOCHS = 100000 };
    static int64_t starts[EPOCHS + 1], work_before[EPOCHS + 1];
    struct work_path path = {0};
    struct work_node node = {.path = &path};
    struct history history = {.exact_epochs = 256};
    g_autoptr(GRand) dice = g_rand_new_with_seed(4);
    for (int e = 0; e < EPOCHS; e++) {
        int work = g_rand_int_range(dice, 1, 100), wait = g_rand_int_range(dice, 0, 100);
        work_before[e + 1] = work_before[e] + work;
        starts[e + 1] = starts[e] + work + wait;
        history_add(&history, &node, work);
        history_close_epoch(&history, starts[e], starts[e + 1], wait);
    }
    assert_true(history.epoch_count <= 512 && history.summaries->len < 40);
    for (int back = 4; back < EPOCHS; back += 1 + back / 3) {
        int first = EPOCHS - back, end = EPOCHS - 3;
        struct work_path *listed = NULL;
        path.node = NULL;
        double waiting = history_list(&history, (struct span){starts[first], starts[end], end}, &listed);
        double work = (double)(work_before[end] - work_before[first]), error = back <= 256 ? 0 : work / 20;
        assert_true(listed == &path && !path.next_listed);
        assert_true(fabs(path.excess - work) <= error);
        assert_true(fabs(path.excess + waiting - (double)(starts[end] - starts[first])) < 0.01);
    }
    history_free(&history);
}

static void journal_gives_words_back_in_reverse(G_GNUC_UNUSED void **state)
{
    for (uint64_t count = 3 * JOURNAL_BLOCK - 1; count <= 3 * JOURNAL_BLOCK + 1; count++) {
        struct journal journal = journal_open();
        for (uint64_t i = 0; i < count; i++)
            journal_push(&journal, i);
        uint64_t left = count;
        for (uint64_t word; journal_pop(&journal, &word);)
            assert_int_equal(word, --left);
        assert_int_equal(left, 0);
        assert_true(journal_close(&journal, NULL));
    }
}

static void sink_writes_numbers_as_printf_does(G_GNUC_UNUSED void **state)
{
    char *text;
    size_t size;
    FILE *file = open_memstream(&text, &size);
    struct sink sink = sink_open(file);
    g_autoptr(GString) expected = g_string_new(NULL);
    g_autoptr(GRand) dice = g_rand_new_with_seed(5);
    for (int i = 0; i < 30000; i++) {
        uint64_t number = key_pair(g_rand_int(dice), g_rand_int(dice)) >> i % 64;
        int64_t time = (int64_t)(number / 2);
        sink_number(&sink, number);
        sink_text(&sink, " ");
        sink_microseconds(&sink, time);
        sink_seconds(&sink, time);
        g_string_append_printf(expected, "%" PRIu64 " %" PRId64 ".%03" PRId64 "%" PRId64 ".%09" PRId64,
                               number, time / 1000, time % 1000, time / 1000000000, time % 1000000000);
    }
    sink_string(&sink, expected); /* longer than the sink */
    sink_close(&sink);
    fclose(file);
    assert_int_equal(size, 2 * expected->len);
    assert_memory_equal(text, expected->str, expected->len);
    assert_string_equal(text + expected->len, expected->str);
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(key_table_matches_an_array),
        cmocka_unit_test(agenda_gives_the_earliest),
        cmocka_unit_test(shelves_are_as_few_as_the_overlap),
        cmocka_unit_test(history_is_exact_when_recent_and_close_when_old),
        cmocka_unit_test(journal_gives_words_back_in_reverse),
        cmocka_unit_test(sink_writes_numbers_as_printf_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
