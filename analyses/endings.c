#include "analyses/endings.h"

#include <signal.h>
#include <string.h>

enum { NORMAL, RUNNING, STOPPED, FAILED, CRASHED };
enum { MOST_FRAMES_NAMED = 8 };

G_GNUC_PRINTF(3, 4) static struct ending named(const char *kind, int gravity, const char *format, ...)
{
    struct ending made = {.kind = kind, .gravity = gravity};
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(made.text.text, sizeof made.text.text, format, arguments);
    va_end(arguments);
    return made;
}

static struct ending by_signal(int number)
{
    const char *name = sigabbrev_np(number);
    bool crash = number == SIGSEGV || number == SIGBUS || number == SIGFPE || number == SIGILL ||
                 number == SIGABRT || number == SIGSYS || number == SIGTRAP;
    if (!name)
        return named("signal", STOPPED, "ended by signal %d", number);
    return named("signal", crash ? CRASHED : STOPPED, "%s SIG%s", crash ? "crashed with" : "ended by", name);
}

static struct ending by_exit(struct ending_facts facts)
{
    bool quit = facts.how == IMAGE_QUIT;
    struct ending ending =
        !quit && !facts.status && !facts.unfinalized
            ? named("finished", NORMAL, "finished normally")
            : named("exited", FAILED, "%s with status %d%s", quit ? "called _exit" : "exited", facts.status,
                    facts.unfinalized ? " (no MPI_Finalize)" : "");
    ending.succeeded = !facts.status;
    ending.orderly = !quit;
    ending.cut_short = quit && facts.in_timer;
    return ending;
}

static struct ending cut_short(struct ending ending)
{
    ending.cut_short = true;
    return ending;
}

struct ending ending_of(struct ending_facts facts)
{
    switch (facts.how) {
    case IMAGE_EXITED:
    case IMAGE_QUIT:
        return by_exit(facts);
    case IMAGE_REPLACED:
        return named("replaced", RUNNING, "called exec");
    case IMAGE_SIGNALLED:
        return cut_short(by_signal(facts.status));
    case IMAGE_ABORTED:
        return cut_short(named("aborted", CRASHED, "called MPI_Abort with code %d", facts.status));
    default:
        return cut_short(
            facts.alive
                ? named("running", RUNNING, "still running")
                : named("killed", STOPPED, "killed without notice (SIGKILL, out of memory or a lost host)"));
    }
}

/* TAU's files do not say whether MPI_Finalize was reached. */
static bool lacks_finalize(uint32_t flags, enum run_format format)
{
    return format == RUN_NATIVE && !(flags & IMAGE_MPI_FINALIZED);
}

struct ending ending_of_process(const struct profile *profile, enum run_format format)
{
    const struct image_header *header = &profile->header;
    return ending_of((struct ending_facts){
        .how = header->ending,
        .status = header->status,
        .alive = process_is_alive(profile),
        .unfinalized = header->identity.mpi_init_ns && lacks_finalize(header->identity.flags, format),
        .in_timer = profile->thread_count && profile->threads[0].stack_depth > 1});
}

struct ending ending_of_rank(const struct model_rank *rank, enum run_format format)
{
    const struct model_thread *main_thread = rank->thread_count ? rank->threads : &(struct model_thread){0};
    return ending_of((struct ending_facts){.how = rank->ending,
                                           .status = rank->status,
                                           .alive = rank->alive,
                                           .unfinalized = main_thread->mpi_setup > 0 &&
                                                          lacks_finalize(rank->flags, format),
                                           .in_timer = main_thread->stack_depth > 1});
}

static double time_there(const struct model_thread *thread)
{
    return thread->stack_depth ? thread->stack[thread->stack_depth - 1].elapsed : 0;
}

struct grouping {
    GArray *groups;
    GHashTable *counts; /* key -> index + 1 */
    GString *key;
};

static void add_thread(struct grouping *grouping, const struct model_rank *rank, const struct ending *how,
                       const struct model_thread *thread)
{
    bool is_main = thread == rank->threads;
    g_string_append_c(g_string_assign(grouping->key, how->text.text), is_main ? ':' : '+');
    for (uint32_t i = 1; i < thread->stack_depth; i++)
        g_string_append_printf(grouping->key, " %u", thread->stack[i].timer);
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(grouping->counts, grouping->key->str));
    if (!count) {
        struct ending_group first = {*how,   rank->status, g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                                     thread, rank->rank,   0};
        count = g_array_append_val(grouping->groups, first)->len;
        g_hash_table_insert(grouping->counts, g_strdup(grouping->key->str), GUINT_TO_POINTER(count));
    }
    struct ending_group *group = &g_array_index(grouping->groups, struct ending_group, count - 1);
    if (!group->ranks->len || g_array_index(group->ranks, uint32_t, group->ranks->len - 1) != rank->rank)
        g_array_append_val(group->ranks, rank->rank);
    if (time_there(thread) > time_there(group->thread)) {
        group->thread = thread;
        group->rank = rank->rank;
    }
    group->other_threads += !is_main;
}

static int by_gravity(const void *left, const void *right)
{
    const struct ending_group *a = left, *b = right;
    if (a->ending.gravity != b->ending.gravity)
        return b->ending.gravity - a->ending.gravity;
    if (!a->other_threads != !b->other_threads)
        return a->other_threads ? 1 : -1;
    return COMPARE(a->ranks->len, b->ranks->len);
}

static void clear_group(void *item)
{
    g_array_unref(((struct ending_group *)item)->ranks);
}

GArray *endings_group(const struct model *model)
{
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) key = g_string_new(NULL);
    struct grouping grouping = {g_array_new(FALSE, FALSE, sizeof(struct ending_group)), counts, key};
    g_array_set_clear_func(grouping.groups, clear_group);
    for (const struct model_rank *rank = model->ranks; rank < model->ranks + model->rank_count; rank++) {
        struct ending how = ending_of_rank(rank, model->run->format);
        add_thread(&grouping, rank, &how, rank->threads);
        for (uint32_t i = 1; how.gravity != NORMAL && i < rank->thread_count; i++)
            if (rank->threads[i].stack_depth > 1)
                add_thread(&grouping, rank, &how, &rank->threads[i]);
    }
    g_array_sort(grouping.groups, by_gravity);
    return grouping.groups;
}

static void append_stack(GString *text, const struct model *model, const struct model_thread *thread)
{
    uint32_t depth = thread->stack_depth, half = MOST_FRAMES_NAMED / 2;
    for (uint32_t i = 1; i < depth; i++) {
        g_string_append(text, i == 1 ? " in " : " > ");
        if (depth - 1 > MOST_FRAMES_NAMED + 1 && i == half + 1) {
            g_string_append_printf(text, "(%s more) > ", text_count(depth - 1 - MOST_FRAMES_NAMED).text);
            i = depth - half;
        }
        g_autofree char *name = text_brief_name(model->timers[thread->stack[i].timer].name);
        g_string_append(text, name);
    }
}

static void append_wait(GString *text, const struct model *model, const struct ending_group *group)
{
    const struct model_thread *thread = group->thread;
    const struct image_wait *wait = &thread->wait;
    bool in_mpi = model->timers[thread->stack[thread->stack_depth - 1].timer].flags & TIMER_MPI;
    if (time_there(thread) >= 1e3)
        g_string_append_printf(text, ", for %s%s", group->ranks->len > 1 ? "up to " : "",
                               text_time(time_there(thread)).text);
    if (!in_mpi || (wait->kind != WAIT_RECEIVE && wait->kind != WAIT_SEND))
        return;
    g_string_append_printf(text, "; rank %u waiting to %s ", group->rank,
                           wait->kind == WAIT_SEND ? "send to" : "receive from");
    if (wait->peer < 0)
        g_string_append(text, "any rank");
    else
        g_string_append_printf(text, "rank %d", wait->peer);
    if (wait->tag >= 0)
        g_string_append_printf(text, ", tag %d", wait->tag);
}

char *ending_group_describe(const struct model *model, const struct ending_group *group)
{
    struct phrase ranks = text_numbered("rank", (const uint32_t *)group->ranks->data, group->ranks->len);
    GString *text = g_string_new(NULL);
    if (group->other_threads == 1)
        g_string_printf(text, "thread %u of %s stood", group->thread->number, ranks.text);
    else if (group->other_threads)
        g_string_printf(text, "%s of %s stood", text_counted(group->other_threads, "other thread").text,
                        ranks.text);
    else
        g_string_printf(text, "%s %s", ranks.text, group->ending.text.text);
    if (group->thread->stack_depth > 1) {
        append_stack(text, model, group->thread);
        append_wait(text, model, group);
    } else if (group->ending.gravity != NORMAL) {
        g_string_append(text, ", outside any timer");
    }
    return g_string_free(text, FALSE);
}
