/* Walks and prints the call tree while the program runs, from a copy of the profile. */
#include "profiler/profiler.h"

#include <inttypes.h>

enum { DEEPEST_INDENT = 64 };

/* What the profile's nodes lack for a walk. */
struct links {
    uint32_t first_child, next_sibling;
    uint64_t failed, thrown, skipped;
};

struct walk {
    enum tarry_walk (*visit)(const struct tarry_tree_node *node, void *data);
    void *data;
    struct profile profile;
};

static unsigned region_flags(uint32_t timer_flags)
{
    return (timer_flags & TIMER_FUNCTION ? TARRY_KIND_FUNCTION : 0) |
           (timer_flags & TIMER_BLOCK ? TARRY_KIND_BLOCK : 0) |
           (timer_flags & TIMER_WRAPPER ? TARRY_KIND_WRAPPER : 0) |
           (timer_flags & TIMER_WRAPPED_CALL ? TARRY_KIND_CALL : 0) |
           (timer_flags & TIMER_MARKER ? TARRY_KIND_MARKER : 0) |
           (timer_flags & TIMER_LIBRARY ? TARRY_IN_LIBRARY : 0);
}

static void link_nodes(struct links *links, const struct profile_thread *thread)
{
    /* Lists are built backwards, so folded calls go in first. */
    for (int folded = 1; folded >= 0; folded--) {
        for (uint32_t node = thread->node_count - 1; node > NODE_ROOT; node--) {
            if (!!(thread->nodes[node].flags & PROFILE_DETACHED) != folded)
                continue;
            uint32_t parent = thread->nodes[node].parent ? thread->nodes[node].parent : NODE_ROOT;
            links[node].next_sibling = links[parent].first_child;
            links[parent].first_child = node;
        }
    }
    for (size_t i = 0; i < thread->tally_count; i++) {
        const struct profile_tally *tally = &thread->tallies[i];
        struct links *node = &links[tally->key.node];
        node->failed += tally->key.kind == TALLY_FAILED ? tally->count : 0;
        node->thrown += tally->key.kind == TALLY_THROWN ? tally->count : 0;
        node->skipped += tally->key.kind == TALLY_SKIPPED ? tally->count : 0;
    }
}

static enum tarry_walk visit_node(const struct walk *walk, const struct profile_thread *thread,
                                  uint32_t number, const struct links *links, int depth)
{
    const struct profile_node *node = &thread->nodes[number];
    const struct profile_timer *timer = &walk->profile.timers[node->timer];
    return walk->visit(&(struct tarry_tree_node){.name = timer->name.text,
                                                 .file = timer->file,
                                                 .backend = timer->backend,
                                                 .line = (int)timer->line,
                                                 .flags = region_flags(timer->flags),
                                                 .thread = (int)thread->number,
                                                 .depth = depth,
                                                 .borrowed = !!(node->flags & PROFILE_BORROWED),
                                                 .folded = !!(node->flags & PROFILE_DETACHED),
                                                 .calls = node->totals.calls,
                                                 .failed = links->failed,
                                                 .thrown = links->thrown,
                                                 .skipped = links->skipped,
                                                 .inclusive = node->totals.inclusive,
                                                 .exclusive = node->totals.exclusive},
                       walk->data);
}

/* False if the visitor has had enough. */
static bool walk_thread(const struct walk *walk, const struct profile_thread *thread,
                        const struct links *links)
{
    uint32_t node = NODE_ROOT;
    for (int depth = 0;;) {
        enum tarry_walk answer = visit_node(walk, thread, node, &links[node], depth);
        if (answer == TARRY_WALK_STOP)
            return false;
        if (answer != TARRY_WALK_PRUNE && links[node].first_child) {
            node = links[node].first_child;
            depth++;
            continue;
        }
        for (; depth > 0 && !links[node].next_sibling; depth--)
            node = thread->nodes[node].parent;
        if (!depth)
            return true;
        node = links[node].next_sibling;
    }
}

int tarry_tree_walk(enum tarry_walk (*visit)(const struct tarry_tree_node *node, void *data), void *data)
{
    RTS_KEEP_ERRNO;
    struct walk walk = {.visit = visit, .data = data};
    bool has_memory = profiler_snapshot(&walk.profile);
    for (uint32_t i = 0; has_memory && i < walk.profile.thread_count; i++) {
        const struct profile_thread *thread = &walk.profile.threads[i];
        if (thread->node_count <= NODE_ROOT)
            continue;
        struct links *links = profile_allocate(&walk.profile, thread->node_count, sizeof *links);
        if (!(has_memory = links))
            break;
        link_nodes(links, thread);
        if (!walk_thread(&walk, thread, links))
            break;
    }
    profile_free(&walk.profile);
    return has_memory;
}

/* Control characters stay out of the terminal. */
static void print_text(FILE *file, const char *before, const char *text)
{
    fputs(before, file);
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        if (c[0] == 0xc2 && c[1] >= 0x80 && c[1] < 0xa0)
            fprintf(file, "\\u%04x", *++c);
        else if (*c < ' ' || *c == 0x7f)
            fprintf(file, "\\x%02x", *c);
        else
            fputc(*c, file);
    }
}

/* With a point in any locale. */
static void print_milliseconds(FILE *file, double microseconds)
{
    uint64_t whole = microseconds > 0 ? (uint64_t)(microseconds + 0.5) : 0;
    fprintf(file, " %9" PRIu64 ".%03" PRIu64, whole / 1000, whole % 1000);
}

static void print_place(FILE *file, const char *path, int line)
{
    if (!*path)
        return;
    print_text(file, " at ", path);
    fprintf(file, ":%d", line);
}

static void print_count(FILE *file, uint64_t count, const char *what)
{
    if (count)
        fprintf(file, ", %" PRIu64 " %s", count, what);
}

static enum tarry_walk print_node(const struct tarry_tree_node *node, void *file)
{
    if (!node->depth)
        fprintf(file, "%12s %13s %13s  thread %d\n", "calls", "inclusive ms", "exclusive ms", node->thread);
    fprintf(file, "%12" PRIu64, node->calls);
    print_milliseconds(file, node->inclusive);
    print_milliseconds(file, node->exclusive);
    fprintf(file, "  %*s", 2 * (node->depth < DEEPEST_INDENT ? node->depth : DEEPEST_INDENT), "");
    print_text(file, node->folded ? "(folded) " : node->borrowed ? "(adopted) " : "", node->name);
    if (*node->backend)
        print_text(file, " on ", node->backend);
    print_place(file, node->file, node->line);
    print_count(file, node->failed, "failed");
    print_count(file, node->thrown, "thrown");
    print_count(file, node->skipped, "skipped");
    fputc('\n', file);
    return TARRY_WALK_ON;
}

int tarry_tree_print(FILE *file)
{
    return tarry_tree_walk(print_node, file);
}

static void print_stack(FILE *file, const struct profile *profile, const struct profile_thread *thread)
{
    fprintf(file, "%14s  thread %" PRIu32 "\n", "open for ms", thread->number);
    for (uint32_t depth = thread->stack_depth; depth-- > 0;) {
        const struct profile_timer *timer = &profile->timers[thread->nodes[thread->stack[depth].node].timer];
        print_milliseconds(file, thread->stack[depth].elapsed);
        print_text(file, "  ", timer->name.text);
        print_place(file, timer->file, (int)timer->line);
        fputc('\n', file);
    }
}

int tarry_stack_print(FILE *file)
{
    RTS_KEEP_ERRNO;
    uint32_t number = (uint32_t)tarry_thread();
    struct profile profile = {0};
    bool has_memory = profiler_snapshot(&profile);
    for (uint32_t i = 0; has_memory && i < profile.thread_count; i++)
        if (profile.threads[i].number == number)
            print_stack(file, &profile, &profile.threads[i]);
    profile_free(&profile);
    return has_memory;
}
