/* What the entries of selection files match, and how the files are read. */
#include "groups/selection.h"

#include "base/macros.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

static void select_by(const char *text)
{
    selection_parse("select.tau", text, strlen(text));
}

static bool is_excluded_by(const char *list, const char *entry, const char *routine, const char *file)
{
    char text[256];
    snprintf(text, sizeof text, "BEGIN_%s_LIST\n\"%s\"\nEND_%s_LIST\n", list, entry, list);
    select_by(text);
    return !selection_keeps(routine, file);
}

static void routines_match_as_people_write_them(void **state)
{
    (void)state;
    static const struct {
        bool matches;
        const char *entry, *routine, *file;
    } cases[] = {
        {true, "void foo(int *)", "foo(int*)", ""},
        {true, "void foo(int *) C", "foo", ""},
        {true, "char *foo(void)", "foo()", ""},
        {true, "int main(int, char **)", "main", ""},
        {true, "foo", "foo(int)", ""},
        {false, "foo", "foobar(int)", ""},
        {false, "foo", "n::foo(int)", ""},
        {false, "FOO", "foo", "a.c"},
        {false, "void foo(int)", "foo(double)", ""},
        {false, "void foo()", "foo(int)", ""},
        {true, "void sort_#(int *)", "sort_up(int*)", ""},
        {false, "void sort_#(int *)", "sort_up(long*)", ""},
        {true, "void sort_#", "sort_up", ""},
        {true, "# get#(#)", "get_x(int)", ""},
        {true, "#::get#", "Mesh::get_x() const", ""},
        {true, "#", "anything", ""},
        {true, "double #(int)", "f(int)", ""},
        {false, "double #(int)", "f", ""},
        {false, "void #", "f(int)", ""},
        {true, "const Real_t &Domain::x(Index_t) const", "Domain::x(int) const", ""},
        {true, "void f(const struct mesh *, std::size_t)", "f(mesh const*, unsigned long)", ""},
        {true, "void f(const std::string &)", "f(std::__cxx11::basic_string<char, T<char>, A<char> > const&)",
         ""},
        {true, "std::map<int, int> A<int, 2>::f(int (*)(int))", "A<int, 2>::f(int (*)(int))", ""},
        {true, "std::string label()", "label[abi:cxx11]()", ""},
        {true, "void hidden(int)", "(anonymous namespace)::hidden(int)", ""},
        {true, "double &Grid::operator()(int, int)", "Grid::operator()(int, int)", ""},
        {false, "double &Grid::operator()(int)", "Grid::operator()(int, int)", ""},
        {true, "bool operator<(const A &, const A &)", "operator<(A const&, A const&)", ""},
        {true, "void *operator new(size_t)", "operator new(unsigned long)", ""},
        {true, "sum", "int sum<int>(int, int const&)", ""},
        {true, "Grid::operator<", "Grid<A<int>, 3>::operator<(int)", ""},
        {true, "void Grid::fill(#)", "void Grid<int>::fill<long>(long)", ""},
        {false, "Grid<long>::fill", "Grid<int>::fill()", ""},
        {false, "n", "n<10", ""},
        {true, "foo [{a.c} {3,0}]", "foo", ""},
        {true, "foo", "foo [{a.c} {3,0}]", ""},
        {true, "load", "load void (int)", ""},
        {true, "void load(int)", "load void (int)", ""},
        {true, "load", "void load(int)", ""},
        {true, "inner loop", "inner loop", ""},
        {false, "inner loop", "loop", ""},
        {true, "SMOOTH", "work::smooth", "a.F90"},
        {true, "WORK::SM#", "work::smooth", "a.f"},
        {true, "END_STEP", "end_step", "a.f"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (is_excluded_by("EXCLUDE", cases[i].entry, cases[i].routine, cases[i].file) != cases[i].matches)
            fail_msg("\"%s\" and \"%s\"", cases[i].entry, cases[i].routine);
}

static void files_match_by_their_last_parts(void **state)
{
    (void)state;
    static const char *const matching[] = {"a.c", "src/a.c", "../src/a.c", "/top/src/a.c",
                                           "*.c", "?.?",     "*/src/*"};
    static const char *const others[] = {"a", "rc/a.c", "/src/a.c", "*.cpp", "??.c"};
    for (size_t i = 0; i < COUNT_OF(matching); i++)
        assert_true(is_excluded_by("FILE_EXCLUDE", matching[i], "f", "/top/src/a.c"));
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_false(is_excluded_by("FILE_EXCLUDE", others[i], "f", "/top/src/a.c"));
    assert_false(is_excluded_by("FILE_INCLUDE", "a.c", "f", ""));
    assert_true(is_excluded_by("FILE_INCLUDE", "a.c", "f", "b.c"));
}

static void files_are_read_as_people_save_them(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "\xef\xbb\xbf"
        "BEGIN_EXCLUDE_LIST\r\nend_step\r\nEND_EXCLUDE_LIST",
        "\r# comment\r\r  begin_exclude_list \t\r\t\"end_step\" # why\r#other\rEnd_Exclude_List # done\r",
        "BEGIN_INCLUDE_LIST\nother\nend_#\nBEGIN_EXCLUDE_LIST\nend_step",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        select_by(texts[i]);
        assert_false(selection_keeps("end_step", ""));
        assert_true(selection_keeps("other", ""));
    }
}

static void a_misspelt_or_empty_section_selects_nothing(void **state)
{
    (void)state;
    select_by("BEGIN_EXLUDE_LIST\nf\nEND_EXLUDE_LIST\nBEGIN_INCLUDE_LIST\nEND_INCLUDE_LIST\n");
    assert_false(selection_is_active());
    assert_true(selection_keeps("f", "a.c"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(routines_match_as_people_write_them),
        cmocka_unit_test(files_match_by_their_last_parts),
        cmocka_unit_test(files_are_read_as_people_save_them),
        cmocka_unit_test(a_misspelt_or_empty_section_selects_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
