/* Names are put together from parts, and must come apart at the same joints. */
#include "base/source_place.h"

#include "base/macros.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static unsigned short seed[3] = {4, 5, 6};

#define ONE_OF(words) (words)[(size_t)nrand48(seed) % COUNT_OF(words)]

static void names_come_apart_as_they_were_joined(void **state)
{
    (void)state;
    static const char *const functions[] = {
        "", "f", "operator[](int)", "f()::{lambda()#1}", "a/b", "main [{m.c} {1}] => g"};
    static const char *const folders[] = {"", "/", "../src/", "/my files/", "/{x}/"};
    static const char *const files[] = {"", "a.c", "a b.f90", "{a}.c"};
    static const char *const lines[] = {"", " {12}", " {12,0}", " {31,3}-{44,8}"};
    for (int round = 0; round < 5000; round++) {
        const char *function = ONE_OF(functions), *folder = ONE_OF(folders), *file = ONE_OF(files);
        char name[200];
        snprintf(name, sizeof name, "%s [{%s%s}%s]", function, folder, file, ONE_OF(lines));
        struct source_place place = source_place_of(name);
        assert_ptr_equal(place.name_end, name + strlen(function));
        assert_ptr_equal(place.path, place.name_end + 3);
        assert_ptr_equal(place.file, place.path + strlen(folder));
        assert_ptr_equal(place.file_end, place.file + strlen(file));
    }
}

static void only_a_closed_position_at_the_end_has_a_file(void **state)
{
    (void)state;
    static const struct {
        const char *name, *rest;
    } cases[] = {{"", ""},
                 {"f", ""},
                 {"}]", ""},
                 {"f[{a.c} {1}]", ""},
                 {" [{", " [{"},
                 {"f [{#", " [{#"},
                 {"f [{a.c} {1}] C", " [{a.c} {1}] C"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct source_place place = source_place_of(cases[i].name);
        assert_string_equal(place.name_end, cases[i].rest);
        assert_null(place.path);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_come_apart_as_they_were_joined),
        cmocka_unit_test(only_a_closed_position_at_the_end_has_a_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
