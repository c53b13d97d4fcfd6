/* Who waits for whom, in jobs that are written down in a few letters. */
#include "views/hang.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

static const char *calls[] = {"MPI_Recv()",     "MPI_Send()",     "MPI_Barrier()",   "MPI_Bcast()",
                              "MPI_Finalize()", "MPI_Alltoall()", "MPI_Alltoallv()", "MPI_Alltoall_c()"};

/* "." runs, "x" has ended and "-" was not read; "b" is in a barrier, "c" in a broadcast, "f" in
 * MPI_Finalize, "a" in MPI_Alltoall, "l" in its large-count form and "v" in MPI_Alltoallv. "r2" receives from
 * rank 2, "r-1" from any, "s2:7" sends with tag 7; "r1r2" waits for both. */
static struct live_thread parse_thread(char *word)
{
    struct live_thread thread = {
        .depth = 1, .stack = calls, .blocked = strchr("rsbcfavl", *word), .file = ""};
    if (thread.blocked)
        thread.stack += strcspn("rsbcfavl", (char[]){*word, 0});
    if (strchr("bcavl", *word))
        thread.waits[thread.wait_count++].kind = WAIT_COLLECTIVE;
    while (*word == 'r' || *word == 's') {
        struct image_wait *wait = &thread.waits[thread.wait_count++];
        wait->kind = *word == 'r' ? WAIT_RECEIVE : WAIT_SEND;
        wait->peer = (int32_t)strtol(word + 1, &word, 10);
        wait->tag = *word == ':' ? (int32_t)strtol(word + 1, &word, 10) : 0;
    }
    return thread;
}

static void clear_rank(void *item)
{
    g_array_unref(((struct live_rank *)item)->threads);
    g_array_unref(((struct live_rank *)item)->communicators);
}

static struct live parse_job(const char *job)
{
    struct live live = {.ranks = g_array_new(FALSE, FALSE, sizeof(struct live_rank))};
    g_array_set_clear_func(live.ranks, clear_rank);
    g_auto(GStrv) words = g_strsplit(job, " ", 0);
    for (char **word = words; *word; word++, live.world_size++) {
        if (**word == '-')
            continue;
        struct live_thread thread = parse_thread(*word);
        struct live_rank rank = {.rank = live.world_size,
                                 .host = "",
                                 .state = thread.blocked  ? LIVE_BLOCKED
                                          : **word == 'x' ? LIVE_SILENT
                                                          : LIVE_RUNNING,
                                 .threads = g_array_new(FALSE, FALSE, sizeof thread),
                                 .communicators = g_array_new(FALSE, FALSE, sizeof(uint32_t))};
        g_array_append_val(rank.threads, thread);
        g_array_append_val(live.ranks, rank);
    }
    return live;
}

static void append_ranks(GString *text, const char *title, const GArray *ranks)
{
    g_string_append_printf(text, "%s%s", ranks->len && text->len ? " " : "", ranks->len ? title : "");
    for (guint i = 0; i < ranks->len; i++)
        g_string_append_printf(text, " %u", g_array_index(ranks, uint32_t, i));
}

static void causes_are_found(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {". . .", ""},
        {"r0", "stuck 0 cycle 0"},
        {"s1 s2 s0", "stuck 0 1 2 cycle 0 1 2"},
        {"r1 r2 r1 .", "stuck 0 1 2 cycle 1 2"},
        {"s1:1 r0:2", "stuck 0 1 cycle 0 1"},
        {"s1:1 r0:1", ""}, /* a long message */
        {"s1:1 r-1:-1", ""},
        {"r1 r2 . .", "stragglers 2"},
        {"b b . b", "stragglers 2"},
        {"r1 b .", "stuck 0 1 cycle 0 1"}, /* the barrier needs rank 0, whatever rank 2 does */
        {"r1 c .", "stragglers 2"},        /* but rank 2 may be the broadcast's root */
        {"r1 a .", "stuck 0 1 cycle 0 1"},
        {"r1 v .", "stragglers 2"}, /* rank 0 may have nothing for rank 1 */
        {"a l", ""},
        {"b c", "stuck 0 1 cycle 0 1"},
        {"b b b", ""},
        {"f r0", "stuck 0 1 cycle 0 1"},
        {"f f .", "stragglers 2"},
        {"r-1 r-1", "stuck 0 1 cycle 0 1"},
        {"r-1 r0 .", "stragglers 2"},
        {"r1r2 r0 .", "stragglers 2"}, /* rank 1's message may have come already */
        {"r1r2 r0 b", "stuck 0 1 2 cycle 0 1"},
        {"r1s1 r0:5s0:5", "stuck 0 1 cycle 0 1"},
        {"r2 r0 x .", "stuck 0 1 lost 2"},
        {"b b x", "stuck 0 1 lost 2"},
        {"r2 r0 -", ""},
        {"r-1 r0 -", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct live live = parse_job(cases[i][0]);
        struct hang hang = hang_analyse(&live);
        g_autoptr(GString) found = g_string_new(NULL);
        append_ranks(found, "stuck", hang.hopeless);
        append_ranks(found, "cycle", hang.cycle);
        append_ranks(found, "lost", hang.lost);
        append_ranks(found, "stragglers", hang.stragglers);
        if (!g_str_equal(found->str, cases[i][1]))
            fail_msg("'%s' gives '%s', not '%s'", cases[i][0], found->str, cases[i][1]);
        hang_clear(&hang);
        g_array_unref(live.ranks);
    }
}

static void a_large_ring_takes_a_few_lines(void **state)
{
    (void)state;
    enum { RANKS = 20000 };
    g_autoptr(GString) job = g_string_new(NULL);
    for (int rank = 1; rank < RANKS; rank++)
        g_string_append_printf(job, "s%d ", rank);
    struct live live = parse_job(g_string_append(job, "s0")->str);
    struct hang hang = hang_analyse(&live);
    char text[2000] = "";
    struct output out = {.file = fmemopen(text, sizeof text - 1, "w"), .width = 120};
    view_hang(&out, &live, &hang);
    view_rank_groups(&out, &live, 0);
    fclose(out.file);
    assert_int_equal(hang.cycle->len, RANKS);
    assert_non_null(strstr(text, "20,000 ranks"));
    assert_non_null(strstr(text, "0-19998  0 s  to own rank +1, tag 0"));
    assert_non_null(strstr(text, "19999    0 s  to rank 0, tag 0"));
    hang_clear(&hang);
    g_array_unref(live.ranks);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(causes_are_found),
        cmocka_unit_test(a_large_ring_takes_a_few_lines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
