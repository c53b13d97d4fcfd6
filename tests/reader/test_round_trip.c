/* Random runs are written as TAU's text, as XML and as archives. What is read back must be what the
 * test's own sums say. */
#include "format/tau/xml.h"
#include "reader/model/model.h"
#include "reader/tau/sheet.h"
#include "tests/helpers/remove_folder.h"
#include "views/export/archive_write.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum { SEEDS = 30, MOST_RANKS = 6, MOST_THREADS = 3, MOST_NODES = 40 };

static const char *const names[] = {"",      IMAGE_ROOT_NAME, "main",       "say \"hi\"",  "a<b> & ]]>",
                                    "größe", "x\" 1 2 3 4 0", "  indented", "GROUP=\"g\"", "f [{f.c} {1}]"};
enum { TIMERS = COUNT_OF(names) };

struct truth {
    GRand *random;
    char *folder;
    uint32_t ranks;
    uint64_t calls[TIMERS];
    double exclusive[TIMERS][MOST_RANKS], inclusive[TIMERS][MOST_RANKS], counted[TIMERS];
    GHashTable *path_calls; /* by the names from the root down */
};

static uint32_t pick(struct truth *truth, uint32_t first, uint32_t end)
{
    return (uint32_t)g_rand_int_range(truth->random, (int)first, (int)end);
}

static char *path_of(const struct profile_node *nodes, uint32_t n)
{
    GString *path = g_string_new(NULL);
    for (; n; n = nodes[n].parent)
        g_string_prepend_c(g_string_prepend(path, names[nodes[n].timer]), '/');
    return g_string_free(path, false);
}

static void grow_tree(struct truth *truth, struct profile_thread *thread)
{
    struct profile_node *nodes = thread->nodes;
    nodes[NODE_ROOT] = (struct profile_node){.timer = IMAGE_ROOT_TIMER};
    thread->node_count = NODE_ROOT + 1;
    for (uint32_t tries = pick(truth, 1, MOST_NODES - 1); tries; tries--) {
        struct profile_node node = {.parent = pick(truth, NODE_ROOT, thread->node_count),
                                    .timer = pick(truth, 2, TIMERS)};
        bool is_new = true;
        for (uint32_t n = NODE_ROOT; n < thread->node_count; n++)
            is_new &= nodes[n].parent != node.parent || nodes[n].timer != node.timer;
        for (uint32_t n = node.parent; n; n = nodes[n].parent)
            node.flags |= nodes[n].timer == node.timer ? PROFILE_RECURSIVE : 0;
        if (is_new)
            nodes[thread->node_count++] = node;
    }
}

static void fill_tree(struct truth *truth, struct profile_thread *thread, uint32_t rank)
{
    for (uint32_t n = thread->node_count; n-- > NODE_ROOT;) {
        struct profile_node *node = &thread->nodes[n];
        node->totals.calls = n == NODE_ROOT ? 1 : pick(truth, 1, 1000);
        node->totals.inclusive += node->totals.exclusive = pick(truth, 0, 1000000);
        thread->counters[n].inclusive += thread->counters[n].exclusive = pick(truth, 0, 1000);
        thread->nodes[node->parent].totals.inclusive += node->totals.inclusive;
        thread->nodes[node->parent].totals.child_calls += node->totals.calls;
        thread->counters[node->parent].inclusive += thread->counters[n].inclusive;

        truth->calls[node->timer] += node->totals.calls;
        truth->exclusive[node->timer][rank] += node->totals.exclusive;
        truth->inclusive[node->timer][rank] += node->flags ? 0 : node->totals.inclusive;
        truth->counted[node->timer] += thread->counters[n].exclusive;
        char *path = path_of(thread->nodes, n);
        size_t before = GPOINTER_TO_SIZE(g_hash_table_lookup(truth->path_calls, path));
        g_hash_table_insert(truth->path_calls, path, GSIZE_TO_POINTER(before + node->totals.calls));
    }
}

static void write_rank(struct truth *truth, uint32_t rank, const char *depth, struct tau_xml *xml)
{
    struct profile_timer timers[TIMERS];
    for (size_t i = 0; i < TIMERS; i++)
        timers[i] = (struct profile_timer){{names[i], strlen(names[i])}, "TAU_USER", "", "", 0, 0, 0, 0};
    struct profile_thread threads[MOST_THREADS] = {{0}};
    struct profile profile = {
        .header.identity.rank = rank,
        .timers = timers,
        .timer_count = TIMERS,
        .metrics = (struct profile_metric[]){{"TIME", -1, 1}, {"PAPI_TOT_INS", 0, 1}},
        .metric_count = 2,
        .counter_count = 1,
        .metadata = (struct profile_metadata[]){{"TAU_CALLPATH", "on"},
                                                {"TAU_CALLPATH_DEPTH", depth},
                                                {METADATA_COMMAND, "a <&> \"b\"\n]]> #"}},
        .metadata_count = 3,
        .threads = threads,
        .thread_count = pick(truth, 1, MOST_THREADS + 1),
    };
    for (uint32_t i = 0; i < profile.thread_count; i++) {
        threads[i].number = 2 * i;
        threads[i].nodes = profile_allocate(&profile, MOST_NODES, sizeof *threads->nodes);
        threads[i].counters = profile_allocate(&profile, MOST_NODES, sizeof *threads->counters);
        grow_tree(truth, &threads[i]);
        fill_tree(truth, &threads[i], rank);
    }
    g_autofree char *text = g_build_filename(truth->folder, "text", NULL);
    assert_int_equal(tau_write_profile(text, "profile", &profile), 0);
    tau_xml_add(xml, &profile);
    profile_free(&profile);
}

static FILE *create(const struct truth *truth, const char *name)
{
    g_autofree char *path = g_build_filename(truth->folder, name, NULL);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    return file;
}

static uint32_t find_timer(const struct model *model, const char *name)
{
    g_autofree char *merged = g_strchomp(g_strdup(name));
    for (uint32_t i = 0; i < model->timer_count; i++)
        if (g_str_equal(model->timers[i].name, merged))
            return i;
    return MODEL_NONE;
}

static void check_timers(const struct truth *truth, const struct model *model)
{
    for (size_t i = 1; i < TIMERS; i++) {
        uint32_t found = find_timer(model, names[i]);
        assert_int_equal(found == MODEL_NONE ? 0 : model->timers[found].calls, truth->calls[i]);
        if (found == MODEL_NONE)
            continue;
        double inclusive = 0, least = truth->exclusive[i][0];
        uint32_t slowest = 0;
        for (uint32_t rank = 0; rank < truth->ranks; rank++) {
            inclusive += truth->inclusive[i][rank];
            least = MIN(least, truth->exclusive[i][rank]);
            slowest = truth->exclusive[i][rank] > truth->exclusive[i][slowest] ? rank : slowest;
        }
        const struct model_timer *timer = &model->timers[found];
        assert_true(timer->inclusive.sum == inclusive && timer->exclusive.min == least);
        assert_true(timer->exclusive.max == truth->exclusive[i][slowest]);
        assert_int_equal(timer->exclusive.max_rank, slowest);
        assert_true(timer->counters[0].exclusive == truth->counted[i]);
    }
}

/* From cut paths a tree may lack calls, but never has one that did not happen. */
static void check_paths(const struct truth *truth, const struct model *model, bool whole)
{
    for (uint32_t i = 0; i < model->node_count; i++) {
        g_autoptr(GString) path = g_string_new(NULL);
        for (uint32_t n = i; n != MODEL_NONE; n = model->nodes[n].parent)
            g_string_prepend_c(g_string_prepend(path, model->timers[model->nodes[n].timer].name), '/');
        size_t calls = GPOINTER_TO_SIZE(g_hash_table_lookup(truth->path_calls, path->str));
        assert_in_range(model->nodes[i].calls, whole ? calls : 1, calls);
    }
    if (whole)
        assert_int_equal(model->node_count, g_hash_table_size(truth->path_calls));
}

/* Also packs the run as "archive". */
static void check(const struct truth *truth, const char *name, bool whole_paths)
{
    g_autofree char *path = g_build_filename(truth->folder, name, NULL);
    struct run *run = run_open(path, RUN_NEWEST, NULL);
    assert_non_null(run);
    struct model *model = model_build(run, NULL, NULL);
    assert_non_null(model);
    assert_false(problems_leave_gaps(run->problems));
    assert_int_equal(model->rank_count, truth->ranks);
    assert_string_equal(model->command, "a <&> \"b\"\n]]> #");
    check_timers(truth, model);
    check_paths(truth, model, whole_paths);
    model_free(model);
    if (strcmp(name, "archive") != 0) {
        FILE *file = create(truth, "archive");
        assert_true(archive_write(run, true, file, NULL));
        fclose(file);
    }
    run_close(run);
}

static void runs_come_back_from_every_format(void **state G_GNUC_UNUSED)
{
    static const char *const depths[] = {"100", "2", "3"};
    for (guint32 seed = 0; seed < SEEDS; seed++) {
        struct truth truth = {.random = g_rand_new_with_seed(seed),
                              .folder = g_dir_make_tmp(NULL, NULL),
                              .path_calls = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
        truth.ranks = pick(&truth, 1, MOST_RANKS + 1);
        FILE *file = create(&truth, "xml");
        struct tau_xml *xml = tau_xml_begin(file);
        for (uint32_t rank = 0; rank < truth.ranks; rank++)
            write_rank(&truth, rank, depths[seed % COUNT_OF(depths)], xml);
        assert_int_equal(tau_xml_end(xml), 0);
        fclose(file);

        static const char *const forms[] = {"text", "archive", "xml", "archive"};
        for (size_t i = 0; i < COUNT_OF(forms); i++)
            check(&truth, forms[i], seed % COUNT_OF(depths) == 0);
        remove_folder(truth.folder);
        g_free(truth.folder);
        g_rand_free(truth.random);
        g_hash_table_unref(truth.path_calls);
    }
}

static void numbers_read_as_strtod_reads_them(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 100000; i++) {
        char text[64], *at = text;
        double value = g_rand_double_range(random, -1, 9), number;
        for (int power = g_rand_int_range(random, 0, 24); power; power--)
            value *= 10;
        snprintf(text, sizeof text, "%.*G", g_rand_int_range(random, 1, 21), value / 1000);
        assert_true(sheet_take_number(&at, &number));
        assert_true(number == strtod(text, NULL) && !*at);
    }
}

static void a_cut_file_never_passes_with_less(void **state G_GNUC_UNUSED)
{
    static const char whole[] =
        "2 templated_functions_MULTI_TIME\n# Name Calls Subrs Excl Incl ProfileCalls\n"
        "\"main\" 1 10 500 2500 0 GROUP=\"A\" \n\"solve\" 10 0 2000 2000 0 GROUP=\"B\" \n"
        "0 aggregates\n1 userevents\n# eventname\n\"size\" 2 3 1 2 10\n";
    struct sheet sheet = {0};
    for (size_t size = 0; size < sizeof whole; size++) {
        assert_null(buffer_resize(&sheet.text, size));
        memcpy(sheet.text.bytes, whole, size);
        if (tau_text_parse(&sheet) || sheet.doubt)
            continue;
        assert_int_equal(sheet.row_count, 2);
        assert_true(sheet.rows[1].inclusive == 2000);
        /* Cut just before its events, it is a sound file of a thread that had none. */
        assert_true(sheet.event_count ? sheet.events->squares == 10
                                      : whole + size <= strstr(whole, "1 userevents"));
    }
    assert_int_equal(sheet.event_count, 1);
    sheet_clear(&sheet);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(runs_come_back_from_every_format),
        cmocka_unit_test(numbers_read_as_strtod_reads_them),
        cmocka_unit_test(a_cut_file_never_passes_with_less),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
