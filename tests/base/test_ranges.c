/* Lists such as "0-3,8", against printf and sets of flags. */
#include "base/ranges.h"

#include "base/macros.h"

#include <limits.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { NUMBERS = 256, ROUNDS = 2000, ROOM = NUMBERS * RANGE_ROOM };

static unsigned short seed[3] = {1, 2, 3};

static unsigned below(unsigned limit)
{
    return (unsigned)nrand48(seed) % limit;
}

/* From empty to full. Returns how many are in. */
static unsigned choose(bool in[NUMBERS])
{
    unsigned density = below(11), count = 0;
    for (unsigned i = 0; i < NUMBERS; i++)
        count += in[i] = below(10) < density;
    return count;
}

static void print_plainly(char *text, const bool in[NUMBERS])
{
    char *at = text;
    *at = '\0';
    for (unsigned i = 0; i < NUMBERS; i++) {
        if (in[i] && (i == 0 || !in[i - 1]))
            at += sprintf(at, "%s%u", at > text ? "," : "", i);
        else if (in[i] && (i == NUMBERS - 1 || !in[i + 1]))
            at += sprintf(at, "-%u", i);
    }
}

static void sets_are_written_as_printf_would_and_read_back(void **state)
{
    (void)state;
    for (int round = 0; round < ROUNDS; round++) {
        bool in[NUMBERS], read[NUMBERS] = {0};
        unsigned count = choose(in);
        unsigned long bits[NUMBERS / LONG_WIDTH] = {0};
        for (unsigned i = 0; i < NUMBERS; i++)
            bits[i / LONG_WIDTH] |= (unsigned long)in[i] << i % LONG_WIDTH;
        char list[ROOM], expected[ROOM];
        range_list_of_bits(list, sizeof list, bits, NUMBERS);
        print_plainly(expected, in);
        assert_string_equal(list, expected);
        assert_int_equal(range_list_is_valid(list), count > 0);
        assert_int_equal(range_list_size(list), count);
        const char *rest = list;
        for (struct number_range range; range_list_next(&rest, &range);)
            memset(read + range.first, true, range.last - range.first + 1);
        assert_memory_equal(read, in, sizeof in);
    }
}

static void a_cut_list_is_the_longest_whole_start_that_fits(void **state)
{
    (void)state;
    for (int round = 0; round < ROUNDS; round++) {
        bool in[NUMBERS];
        unsigned count = choose(in);
        size_t size = 1 + below(60), most = below(12);
        struct range_writer writer = {.text = test_malloc(size), .size = size, .most = most};
        for (unsigned i = 0; i < NUMBERS; i++)
            for (unsigned repeats = in[i] ? 1 + below(2) : 0; repeats; repeats--)
                range_writer_add(&writer, i, i);
        char expected[ROOM];
        print_plainly(expected, in);
        size_t length = 0;
        for (size_t i = 0, ranges = 0; i <= strlen(expected) && i < size && (!most || ranges < most); i++) {
            if (expected[i] == ',' || !expected[i]) {
                length = i;
                ranges++;
            }
        }
        expected[length] = '\0';
        assert_string_equal(range_writer_end(&writer), expected);
        assert_int_equal(range_list_size(writer.text) + writer.left_out, count);
        test_free(writer.text);
    }
}

static void the_largest_numbers_fit_their_room(void **state)
{
    (void)state;
    char list[2 * RANGE_ROOM];
    struct range_writer writer = {.text = list, .size = sizeof list, .separator = ", "};
    range_writer_add(&writer, 4000000000, 4000000001);
    range_writer_add(&writer, UINT32_MAX - 1, UINT32_MAX);
    range_writer_add(&writer, UINT32_MAX, UINT32_MAX);
    assert_string_equal(range_writer_end(&writer), "4000000000-4000000001, 4294967294-4294967295");
    assert_int_equal(range_list_size(list), 4);
    assert_int_equal(range_list_size("0-4294967295"), 1ULL << 32);
}

static void faults_are_refused(void **state)
{
    (void)state;
    static const char *const bad[] = {"",
                                      " ",
                                      ",",
                                      "1,",
                                      "1, ",
                                      ",1",
                                      "1,,2",
                                      "-1",
                                      "1-",
                                      "3-2",
                                      "1-2-3",
                                      "+1",
                                      "1 2",
                                      "0x1",
                                      "1a",
                                      "4294967296",
                                      "18446744073709551617"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        if (range_list_is_valid(bad[i]))
            fail_msg("'%s' was taken", bad[i]);
    assert_true(range_list_is_valid(" 8 , 0 - 3,007\n"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sets_are_written_as_printf_would_and_read_back),
        cmocka_unit_test(a_cut_list_is_the_longest_whole_start_that_fits),
        cmocka_unit_test(the_largest_numbers_fit_their_room),
        cmocka_unit_test(faults_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
