/* Sorts processes into runs. docs/runs.md states the rules. */
#include "base/macros.h"
#include "reader/runs/head.h"

#include <stdlib.h>

/* A stretch of an array of heads. */
struct slice {
    struct head **heads;
    size_t count;
};

#define FOR_EACH_HEAD(head, slice)                                                                       \
    for (struct head **at_ = (slice).heads, *head; at_ < (slice).heads + (slice).count && (head = *at_); \
         at_++)

typedef int head_order(const struct head *a, const struct head *b);

/* When the rank joined its job. */
static int64_t joined(const struct head *head)
{
    return head->identity.mpi_init_ns ? head->identity.mpi_init_ns : head->start_ns;
}

static int by_nothing(const struct head *a G_GNUC_UNUSED, const struct head *b G_GNUC_UNUSED)
{
    return 0;
}

static int by_family(const struct head *a, const struct head *b)
{
    return COMPARE(a->identity.family, b->identity.family);
}

static int by_joining(const struct head *a, const struct head *b)
{
    return COMPARE(joined(a), joined(b));
}

static int by_mpi_init(const struct head *a, const struct head *b)
{
    return COMPARE(a->identity.mpi_init_ns, b->identity.mpi_init_ns);
}

static int by_job(const struct head *a, const struct head *b)
{
    return a->identity.job != b->identity.job ? COMPARE(a->identity.job, b->identity.job)
                                              : COMPARE(a->identity.world_size, b->identity.world_size);
}

static int compare_then_by_start(const void *left, const void *right, void *order)
{
    const struct head *a = *(struct head *const *)left, *b = *(struct head *const *)right;
    int result = (*(head_order **)order)(a, b);
    return result ? result : a->start_ns != b->start_ns ? COMPARE(a->start_ns, b->start_ns) : COMPARE(a, b);
}

static void sort(struct slice slice, head_order *order)
{
    if (slice.count > 1)
        qsort_r(slice.heads, slice.count, sizeof *slice.heads, compare_then_by_start, &order);
}

static struct slice take(struct slice *rest, size_t count)
{
    struct slice taken = {rest->heads, count};
    *rest = (struct slice){rest->heads + count, rest->count - count};
    return taken;
}

static struct slice take_equals(struct slice *rest, head_order *order)
{
    size_t count = 1;
    while (count < rest->count && order(rest->heads[0], rest->heads[count]) == 0)
        count++;
    return take(rest, count);
}

/* Each process follows the principal that started last before it; with none, the first is one. */
static void follow_principals(struct slice kin)
{
    struct head *latest = NULL;
    FOR_EACH_HEAD(head, kin)
    {
        if (!latest && head->principal == head)
            latest = head;
    }
    FOR_EACH_HEAD(head, kin)
    {
        if (!latest || head->principal == head)
            latest = head;
        if (!head->principal)
            head->principal = latest;
    }
}

/* A family is a measured process and its descendants. A job script's may take part in many runs. */
static void choose_principals(struct slice family)
{
    sort(family, by_mpi_init);
    for (struct slice rest = family; rest.count;) {
        struct slice forks = take_equals(&rest, by_mpi_init);
        FOR_EACH_HEAD(head, forks)
        {
            head->principal = head->identity.mpi_init_ns ? forks.heads[0] : NULL;
        }
    }
    sort(family, by_job);
    for (struct slice rest = family; rest.count;) {
        struct slice job = take_equals(&rest, by_job);
        if (job.heads[0]->identity.world_size)
            follow_principals(job);
    }
    sort(family, by_nothing);
    follow_principals(family);
}

static void *rank_key(const struct head *head)
{
    return GUINT_TO_POINTER(head->file.rank);
}

static size_t number_at(GHashTable *numbers, const struct head *head)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(numbers, rank_key(head)));
}

/* If every rank comes equally often, its Nth process is taken for run N, whatever the hosts' clocks
 * say. Returns the number of runs, or 0. */
static unsigned split_evenly(struct slice ranks, unsigned runs_before)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    size_t most = 0;
    FOR_EACH_HEAD(head, ranks)
    {
        size_t occurrence = number_at(seen, head) + 1;
        g_hash_table_insert(seen, rank_key(head), GSIZE_TO_POINTER(occurrence));
        head->run = runs_before + (unsigned)occurrence;
        most = MAX(most, occurrence);
    }
    return most * g_hash_table_size(seen) == ranks.count ? (unsigned)most : 0;
}

static int64_t pause_before(struct slice ranks, size_t index)
{
    return joined(ranks.heads[index]) - joined(ranks.heads[index - 1]);
}

/* Where a rank comes again, a run ends at the longest pause since it came last. */
static unsigned split_at_pauses(struct slice ranks, unsigned runs_before)
{
    g_autoptr(GHashTable) after_last = g_hash_table_new(NULL, NULL);
    unsigned runs = 1;
    for (size_t i = 0, first = 0; i < ranks.count; i++) {
        size_t since = number_at(after_last, ranks.heads[i]);
        g_hash_table_insert(after_last, rank_key(ranks.heads[i]), GSIZE_TO_POINTER(i + 1));
        if (since > first) {
            first = i;
            for (size_t cut = since; cut < i; cut++)
                if (pause_before(ranks, cut) > pause_before(ranks, first))
                    first = cut;
            runs++;
            for (size_t moved = first; moved < i; moved++)
                ranks.heads[moved]->run = runs_before + runs;
        }
        ranks.heads[i]->run = runs_before + runs;
    }
    return runs;
}

/* Two runs are told apart for sure only if the pause between them is longer than either took to start. */
static void mark_close_runs(struct slice ranks, unsigned runs_before, unsigned runs)
{
    g_autofree struct {
        int64_t first, last;
        bool met, close;
    } *ends = g_malloc0_n(runs, sizeof *ends);
    FOR_EACH_HEAD(head, ranks)
    {
        unsigned run = head->run - runs_before - 1;
        ends[run].first = ends[run].met ? ends[run].first : joined(head);
        ends[run].last = joined(head);
        ends[run].met = true;
    }
    for (unsigned run = 1; run < runs; run++) {
        int64_t pause = ends[run].first - ends[run - 1].last;
        if (pause < ends[run].last - ends[run].first || pause < ends[run - 1].last - ends[run - 1].first)
            ends[run].close = ends[run - 1].close = true;
    }
    FOR_EACH_HEAD(head, ranks)
    {
        head->ambiguous = ends[head->run - runs_before - 1].close;
    }
}

/* The ranks that share a job id and a world size. */
static unsigned group_job(struct slice job, unsigned runs)
{
    const struct image_identity *identity = &job.heads[0]->identity;
    if (identity->job && job.count == identity->world_size && split_evenly(job, runs) == 1)
        return runs + 1;
    sort(job, by_joining);
    while (job.count) {
        size_t count = 1;
        while (count < job.count &&
               job.heads[count]->start_ns - joined(job.heads[count - 1]) <= CLOCK_TOLERANCE_NS)
            count++;
        struct slice near = take(&job, count);
        unsigned added = split_evenly(near, runs);
        if (!added)
            added = split_at_pauses(near, runs);
        mark_close_runs(near, runs, added);
        runs += added;
    }
    return runs;
}

struct open_run {
    unsigned number;
    int64_t end_ns;
    GHashTable *ranks;
};

static void close_run(void *run)
{
    g_hash_table_unref(((struct open_run *)run)->ranks);
}

/* Processes with no launcher form a run if they chose different ranks and overlap in time. */
static unsigned group_overlapping(struct slice processes, unsigned runs)
{
    g_autoptr(GArray) open = g_array_new(false, false, sizeof(struct open_run));
    g_array_set_clear_func(open, close_run);
    FOR_EACH_HEAD(head, processes)
    {
        if (!(head->identity.flags & IMAGE_RANK_SET)) {
            head->run = ++runs;
            continue;
        }
        for (guint i = open->len; i-- > 0;)
            if (g_array_index(open, struct open_run, i).end_ns < head->start_ns)
                g_array_remove_index(open, i);
        struct open_run *chosen = NULL;
        for (guint i = open->len; i-- > 0;) {
            struct open_run *run = &g_array_index(open, struct open_run, i);
            if (!g_hash_table_contains(run->ranks, rank_key(head))) {
                head->ambiguous = chosen;
                chosen = run;
            }
        }
        if (!chosen) {
            g_array_append_vals(open, &(struct open_run){++runs, 0, g_hash_table_new(NULL, NULL)}, 1);
            chosen = &g_array_index(open, struct open_run, open->len - 1);
        }
        g_hash_table_add(chosen->ranks, rank_key(head));
        chosen->end_ns = MAX(chosen->end_ns, head->end_ns);
        head->run = chosen->number;
    }
    return runs;
}

/* TAU's own files say nothing of their run, so those of one sort count as one. */
enum { TAU_TEXT_RUN = 1, TAU_MULTI_RUN, TAU_XML_RUN };

static bool in_subfolder(const struct head *head)
{
    return strchr(head->file.name, '/');
}

/* A text file's name tells its rank even if nothing else does: it counts for the newest of its sort. */
static void place_bad_text(struct head *heads, size_t count)
{
    const struct head *newest[2] = {NULL, NULL};
    for (const struct head *head = heads; head < heads + count; head++) {
        const struct head **sort_newest = &newest[in_subfolder(head)];
        if (head->format == RUN_TAU_TEXT && head->run &&
            (!*sort_newest || head->start_ns > (*sort_newest)->start_ns))
            *sort_newest = head;
    }
    for (struct head *head = heads; head < heads + count; head++)
        if (head->format == RUN_TAU_TEXT && !head->run && newest[in_subfolder(head)] &&
            head->file.rank <= IMAGE_MAX_RANK)
            head->run = newest[in_subfolder(head)]->run;
}

unsigned group_heads(struct head *heads, size_t count)
{
    g_autofree struct head **list = g_new(struct head *, count + 1);
    struct slice known = {list, 0};
    for (struct head *head = heads; head < heads + count; head++) {
        if (head->file.fault)
            continue;
        if (head->identity.family)
            list[known.count++] = head;
        else
            head->run = head->format == RUN_TAU_XML ? TAU_XML_RUN
                        : in_subfolder(head)        ? TAU_MULTI_RUN
                                                    : TAU_TEXT_RUN;
    }
    sort(known, by_family);
    for (struct slice rest = known; rest.count;)
        choose_principals(take_equals(&rest, by_family));

    g_autofree struct head **alone_list = g_new(struct head *, count + 1);
    struct slice launched = {list, 0}, alone = {alone_list, 0};
    for (struct head *head = heads; head < heads + count; head++) {
        struct slice *sort_of = head->identity.world_size ? &launched : &alone;
        if (head->principal == head)
            sort_of->heads[sort_of->count++] = head;
    }
    sort(alone, by_nothing);
    unsigned runs = group_overlapping(alone, TAU_XML_RUN);
    sort(launched, by_job);
    while (launched.count)
        runs = group_job(take_equals(&launched, by_job), runs);

    for (struct head *head = heads; head < heads + count; head++)
        if (head->principal)
            head->run = head->principal->run;
    place_bad_text(heads, count);
    return runs;
}
