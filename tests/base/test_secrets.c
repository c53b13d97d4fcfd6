/* In the cases, | ends an argument and a secret stands between < and >. */
#include "base/secrets.h"

#include "base/macros.h"

#include <ctype.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static const char *const commands[] = {
    "app|--password=<x>|-n|4|",
    "app|--password|<x>|in.dat|",
    "app|--password=<two words; \"quoted\">|-v|",
    "app|--password|<two words>|-v|",
    "app|-token|<abc>|api_key=<abc>|--secret-access-key|</a+b>|",
    "env|AWS_SECRET_ACCESS_KEY=<a/b>|PGPASSWORD=<a b>|MYSQL_PWD=<hunter2>|DB_PASSWORD_PROD=<x>|app|",
    "java|-Ddb.password=<x>|--clientSecret|<y>|--password2=<z>|",
    "app|--pass|<hunter2>|--db-pass|<x>|--key=<not-for-others>|--wandb-key|<0123456789abcdef01>|",
    "aws|configure|set|aws_secret_access_key|<x>|",
    "curl|-H|Authorization: Bearer <x>|-H|X-Api-Key: <y>|-H|Authorization:<z>|",
    "curl|Authorization:|Basic|<x>|--header=Authorization: Bearer <y>|-u|me:<z>|",
    "app|postgres://user:<x>@host:5432/db|redis://:<p@s/s>@host|--db=mysql://me:<12ab>@h/a|",
    "git|https://<0123456789abcdef01234567>@host/repo|",
    "app|https://host:8080/a?token=<x>&page=2&api_key=<y>|",
    "sh|-c|app --token <x> -n 4|",
    "sh|-c|TOKEN=<x> app --password '<a b>' --secret=\"<a \\\" b>\" --token <a\\ b'c d'> in.dat|",
    "sh|-c|curl -H \"Authorization: Bearer <x>\" -H 'Cookie: <a=b>' host|",
    "sh|-c|app \"{\\\"token\\\": \\\"<x>\\\", \\\"n\\\": 1}\"|",
    "app|{\"user\": \"me\", \"password\": \"<a b>\", \"apiKey\":\"<y>\", \"n\": 1}|",
    "python|-c|run([\"app\", \"--token\", \"<x>\"], password = '<y>')|",
    "app|Server=db;User Id=me;Password=<a b>;Port=1|Driver=x;Pwd={<a;b>};Port=1|host=db password=<x> port=1|",
    "app|<ghp_0123456789abcdefghijklmnopqrstuvwxyz>|id=<AKIAABCDEFGHIJKLMNOP>|",
    "app|<eyJhbGciOiJub25lIn0.e30.c2ln>|",
    "app|<hf_abcdefghijklmnopqrstuvwxyzABCDEFGH>|<xoxb-1234-5678-abcdefgh>|<sk-abcdefghij0123456789>|",
    "app|<-----BEGIN PRIVATE KEY-----\nMIIE\n-----END PRIVATE KEY----->|-v|",
    "sh|-c|app --password \"<the limit cut ",
    "app --password <x> --token=<y> Authorization: Bearer <z> https://me:<x>@host -n 4",
    /* No secrets */
    "",
    "app|--keyframes|10|--max-tokens|512|--tokenizer|bert|--passes|3|--key-file|path|-np|4|--author|me|",
    "app|--token-file=t|--password-file|p|--no-password|in.dat|--eos-token|2|--max-token=5|--password=|x|",
    "app|--pass|2|--low-pass=0.5|--bypass=cache|--two-pass|in.dat|--key|2|",
    "app|--key|/etc/a.pem|--sort-key|timestamp|",
    "./get_token|in.dat|--use-token|--verbose|PWD=/home/me|/data/secret:/mnt|pw.x|-u|1000:1000|-u|run.py|",
    "app|hf_energy_convergence_threshold|sk-model-parameters-file|AsiaPacificRegionalModel|",
    "app|ssh://git@host:22/a|https://host:8080/a@b|docker://ubuntu:22.04@sha256:0123|http://[::1]:80/|",
};

static void check(const char *marked, int (*change_case)(int))
{
    char text[256], expected[256], shown[256], again[256];
    size_t length = 0, kept = 0;
    bool is_secret = false;
    for (; *marked; marked++) {
        if (*marked == '<')
            kept = (size_t)(stpcpy(expected + kept, SECRET_MASK) - expected);
        if (*marked == '<' || *marked == '>') {
            is_secret = *marked == '<';
            continue;
        }
        text[length++] = (char)(*marked == '|' ? '\0' : change_case(*marked));
        if (!is_secret && (*marked != '|' || marked[1]))
            expected[kept++] = (char)(*marked == '|' ? ' ' : change_case(*marked));
    }
    expected[kept] = '\0';
    size_t whole = secrets_hide(shown, sizeof shown, text, length);
    assert_string_equal(shown, expected);
    assert_int_equal(whole, kept);
    /* Readers hide once more, in the joined words. */
    secrets_hide(again, sizeof again, shown, whole);
    assert_string_equal(again, shown);
}

static int as_it_is(int c)
{
    return c;
}

static int by_code(int c)
{
    return c % 2 ? toupper(c) : tolower(c);
}

static void secrets_go_and_the_rest_stays_in_any_letter_case(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        check(commands[i], as_it_is);
        check(commands[i], toupper);
        check(commands[i], by_code);
    }
}

static void a_pair_is_judged_by_its_key(void **state)
{
    (void)state;
    assert_true(secrets_is_pair("Database Password", "a b") && secrets_is_pair("api_key", "1"));
    assert_false(secrets_is_pair("key", "first") || secrets_is_pair("tokens", "512") ||
                 secrets_is_pair("", "x"));
}

/* Both buffers have their exact size, for the sanitizers. */
static void any_text_fits_any_room(void **state)
{
    (void)state;
    static const char *const pieces[] = {
        "--token",    "key", "-u",  "=", ":", "://", "@", "/", " ",      "",
        "\"",         "'",   "\\",  ",", "{", ";",   "a", "1", "Bearer", "Authorization",
        "-----BEGIN", "-c",  "\xff"};
    unsigned short seed[3] = {1, 2, 3};
    for (int round = 0; round < 50000; round++) {
        char made[256], whole[1024];
        size_t length = 0;
        for (long count = 1 + nrand48(seed) % 12; count; count--) {
            const char *piece = pieces[(size_t)nrand48(seed) % COUNT_OF(pieces)];
            length = (size_t)(stpcpy(made + length, piece) - made) + !*piece;
        }
        size_t size = 1 + (size_t)nrand48(seed) % 40;
        char *text = memcpy(malloc(length), made, length), *cut = malloc(size);
        size_t needed = secrets_hide(whole, sizeof whole, text, length);
        assert_int_equal(strlen(whole), needed);
        assert_int_equal(secrets_hide(cut, size, text, length), needed);
        whole[size - 1] = '\0';
        assert_string_equal(cut, whole);
        free(text);
        free(cut);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(secrets_go_and_the_rest_stays_in_any_letter_case),
        cmocka_unit_test(a_pair_is_judged_by_its_key),
        cmocka_unit_test(any_text_fits_any_room),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
