/* Names, numbers and tables. */
#include "views/output/table.h"

#include <math.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static void assert_made(char *made, const char *expected)
{
    assert_string_equal(made, expected);
    g_free(made);
}

static void numbers_have_three_digits(void **state G_GNUC_UNUSED)
{
    assert_string_equal(text_time(0.025).text, "25 ns");
    assert_string_equal(text_time(999.7).text, "1.00 ms");
    assert_string_equal(text_time(3.4249e6).text, "3.42 s");
    assert_string_equal(text_time(-15e3).text, "-15.0 ms");
    assert_string_equal(text_time(659.6e6).text, "11m 00s");
    assert_string_equal(text_time(36300e6).text, "10h 05m");
    assert_string_equal(text_bytes(1023).text, "1023 B");
    assert_string_equal(text_bytes(1.5 * (1 << 20)).text, "1.50 MiB");
    assert_string_equal(text_count(UINT64_MAX).text, "18,446,744,073,709,551,615");
    assert_string_equal(text_count(1002).text, "1,002");
    assert_string_equal(text_number(12345678).text, "12.3 M");
    assert_string_equal(text_percent(0.004).text, "0.4%");
}

static void rank_lists_stay_short(void **state G_GNUC_UNUSED)
{
    const uint32_t ranks[] = {0, 1, 2, 3, 8, 10, 12, 14};
    assert_string_equal(text_numbered("rank", ranks + 3, 1).text, "rank 3");
    assert_string_equal(text_numbered("rank", ranks, 5).text, "ranks 0-3, 8");
    assert_string_equal(text_numbered("rank", ranks, 8).text, "ranks 0-3, 8, 10 and 2 more");
}

static void names_lose_what_says_least(void **state G_GNUC_UNUSED)
{
    const char *name =
        "std::vector<int> ns::Grid<double, 3>::halo(int, std::pair<int, int>) const [{/a/b.cpp} {12,0}]";
    assert_made(text_shorten_name(name, 200), name);
    assert_made(
        text_shorten_name(name, 91),
        "std::vector<int> ns::Grid<double, 3>::halo(int, std::pair<int, int>) const [{b.cpp} {12,0}]");
    assert_made(text_shorten_name(name, 60), "ns::Grid<double, 3>::halo(int, std::pair<int, int>) const");
    assert_made(text_shorten_name(name, 40), "ns::Grid<double, 3>::halo() const");
    assert_made(text_shorten_name(name, 22), "Grid<>::halo() const");
    assert_made(text_brief_name(name), "Grid<>::halo");
    assert_made(text_brief_name("MPI_Send()  "), "MPI_Send");
    assert_made(text_brief_name("int main(int, char **) C"), "main");
    assert_made(text_brief_name("bool a::B::operator<(a::B const&) const"), "B::operator<");
    assert_made(text_brief_name("a::B::operator()(int)"), "B::operator()");
    assert_made(text_brief_name("solve (coarse grid)"), "solve (coarse grid)");
    assert_made(text_brief_name("if a < b"), "if a < b");
    assert_made(text_brief_name("step <n> = <3>"), "step <n> = <3>");
}

static void controls_are_spelled_out(void **state G_GNUC_UNUSED)
{
    assert_made(text_printable("a\033[2J\n\x7f\xff\xc2\x9b\xe2\x80\xae é"),
                "a\\x1b[2J\\n\\x7f\\xff\\u009b\\u202e é");
    assert_int_equal(text_width("日本e\xcc\x81"), 5);
}

static char *random_name(GRand *random)
{
    static const char *const pieces[] = {
        "a",  "::",   "<",    ">",        "(",  ")", " ",  "operator", " [{", "}]",          "/",
        "日", "\033", "\xff", "\xc2\x9b", "\"", ",", "\\", "\n",       "=",   "longer_word", "\xe2"};
    GString *name = g_string_new(NULL);
    for (int i = g_rand_int_range(random, 0, 40); i > 0; i--)
        g_string_append(name, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
    return g_string_free(name, FALSE);
}

static char *render(enum output_format format, int width, const char *name)
{
    static const struct column columns[] = {{"name", "timer", COLUMN_NAME, 0},
                                            {"seconds", "time", COLUMN_TIME, 0},
                                            {"calls", "calls", COLUMN_COUNT, 0},
                                            {"note", "note", COLUMN_TEXT, COLUMN_OPTIONAL}};
    char *text;
    size_t size;
    FILE *file = open_memstream(&text, &size);
    struct output out = {.file = file, .format = format, .width = width};
    output_item(&out, STYLE_BOLD, "1. ", "%s", name);
    struct table *table = table_open(&out, "rows", columns, G_N_ELEMENTS(columns));
    table_text(table, name);
    table_number(table, NAN);
    table_count(table, UINT64_MAX);
    table_text(table, name);
    table_close(table);
    assert_true(output_close(&out, NULL));
    fclose(file);
    return text;
}

static void any_name_fits_and_is_safe(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 2000; round++) {
        g_autofree char *name = random_name(random);
        int width = g_rand_int_range(random, 20, 100);
        g_autofree char *text = render(OUTPUT_TEXT, width, name);
        g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
        for (char **line = lines; *line; line++) {
            assert_made(text_printable(*line), *line);
            assert_in_range(text_width(*line), 0, width);
        }
    }
}

static void numbers_for_programs_read_back(void **state G_GNUC_UNUSED)
{
    static const struct column columns[] = {{"t", NULL, COLUMN_TIME, 0}, {"n", NULL, COLUMN_NUMBER, 0}};
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int round = 0; round < 5000; round++) {
        double value = g_rand_int_range(random, -20, 2000) * pow(10, g_rand_int_range(random, -9, 22));
        char text[128] = "", *end;
        struct output out = {.file = fmemopen(text, sizeof text, "w"), .format = OUTPUT_CSV};
        struct table *table = table_open(&out, "rows", columns, 2);
        table_number(table, value);
        table_number(table, value);
        table_close(table);
        fclose(out.file);
        assert_true(fabs(strtod(text + strlen("t,n\n"), &end) - value / 1e6) <= 1e-12 + fabs(value) * 1e-20);
        assert_true(fabs(strtod(end + 1, &end) - value) <= fabs(value) * 1e-14);
        assert_string_equal(end, "\n");
    }
}

static void csv_keeps_formulas_as_text(void **state G_GNUC_UNUSED)
{
    assert_made(render(OUTPUT_CSV, 80, "=1+1"),
                "name,seconds,calls,note\n'=1+1,,18446744073709551615,'=1+1\n");
    assert_made(render(OUTPUT_CSV, 80, " @a,\"b\""),
                "name,seconds,calls,note\n\"' @a,\"\"b\"\"\",,18446744073709551615,\"' @a,\"\"b\"\"\"\n");
}

static void json_nests_and_keeps_numbers(void **state G_GNUC_UNUSED)
{
    static const char *const expected[] = {
        [JSON_LINES] = "{\n\"rows\": [\n  {\"<\": [-3, 0.123456789, null]},\n  {}\n],\n\"none\": [],\n"
                       "\"all\": 18446744073709551615\n}",
        [JSON_COMPACT] =
            "{\"rows\":[{\"<\":[-3,0.123456789,null]},{}],\"none\":[],\"all\":18446744073709551615}",
        [JSON_IN_PAGE] =
            "{\"rows\":[{\"\\u003c\":[-3,0.123457,null]},{}],\"none\":[],\"all\":18446744073709551615}"};
    for (enum json_style style = JSON_LINES; style <= JSON_IN_PAGE; style++) {
        char text[256] = "";
        struct json json = {.file = fmemopen(text, sizeof text, "w"), .style = style};
        json_begin_object(&json, NULL);
        json_begin_array(&json, "rows");
        json_begin_object(&json, NULL);
        JSON_NUMBERS(&json, "<", -3, 0.123456789, INFINITY);
        json_end_object(&json);
        json_begin_object(&json, NULL);
        json_end_object(&json);
        json_end_array(&json);
        json_numbers(&json, "none", NULL, 0);
        json_count(&json, "all", UINT64_MAX);
        json_end_object(&json);
        fclose(json.file);
        assert_string_equal(text, expected[style]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_have_three_digits),      cmocka_unit_test(rank_lists_stay_short),
        cmocka_unit_test(names_lose_what_says_least),     cmocka_unit_test(controls_are_spelled_out),
        cmocka_unit_test(any_name_fits_and_is_safe),      cmocka_unit_test(csv_keeps_formulas_as_text),
        cmocka_unit_test(numbers_for_programs_read_back), cmocka_unit_test(json_nests_and_keeps_numbers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
