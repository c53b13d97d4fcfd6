#include "format/settle.h"

struct scratch {
    double children; /* their inclusive time */
    double certain;  /* the part of that which is not an estimate */
    double scale;    /* of the children's estimates, so that they fit */
    uint32_t first_child, next_sibling;
};

static double larger(double a, double b)
{
    return a > b ? a : b;
}

static bool is_estimate(const struct profile_node *node)
{
    return node->flags & (PROFILE_ESTIMATED | PROFILE_BORROWED);
}

/* Children have higher numbers than their parents, so a backward pass goes from the leaves up. */
static void add_up(struct profile_thread *thread, struct scratch *scratch)
{
    for (uint32_t n = thread->node_count; n-- > NODE_ROOT;) {
        struct profile_node *node = &thread->nodes[n];
        struct profile_totals *totals = &node->totals;
        struct scratch *own = &scratch[n], *parent = &scratch[node->parent];
        if (node->flags & PROFILE_DETACHED)
            continue;
        if (node->flags & PROFILE_BORROWED)
            totals->inclusive = own->children;
        else if (!(node->flags & (PROFILE_OPEN | PROFILE_ESTIMATED)) && n != NODE_ROOT &&
                 own->children == own->certain)
            totals->inclusive = larger(totals->inclusive, totals->exclusive + own->children);
        totals->inclusive = larger(totals->inclusive, own->certain);

        parent->children += totals->inclusive;
        parent->certain += is_estimate(node) ? own->certain : totals->inclusive;
        own->next_sibling = parent->first_child;
        parent->first_child = n;
        thread->nodes[node->parent].totals.child_calls +=
            node->flags & PROFILE_BORROWED ? totals->child_calls : totals->calls;
    }
}

/* Estimates are right on average, but may exceed the time that their parent really took. */
static void fit_estimates(struct profile_thread *thread, struct scratch *scratch)
{
    for (uint32_t n = NODE_ROOT; n < thread->node_count; n++) {
        struct profile_node *node = &thread->nodes[n];
        struct profile_totals *totals = &node->totals;
        struct scratch *own = &scratch[n];
        if (node->flags & PROFILE_DETACHED) {
            totals->inclusive = larger(totals->inclusive, 0);
            totals->exclusive = larger(totals->exclusive, 0);
            continue;
        }
        if (is_estimate(node) && node->parent)
            totals->inclusive =
                own->certain + (totals->inclusive - own->certain) * scratch[node->parent].scale;
        bool overshoots = own->children > totals->inclusive && own->children > own->certain;
        own->scale = overshoots ? (totals->inclusive - own->certain) / (own->children - own->certain) : 1;
        totals->exclusive = larger(totals->inclusive - own->children, 0);
    }
}

/* Goes round the tree, counting in `marks` how often each timer is on the path. */
static void mark_recursion(struct profile_thread *thread, const struct scratch *scratch, uint32_t *marks)
{
    uint32_t n = NODE_ROOT;
    while (n) {
        struct profile_node *node = &thread->nodes[n];
        if (!(node->flags & PROFILE_BORROWED) && marks[node->timer]++)
            node->flags |= PROFILE_RECURSIVE;
        uint32_t next = scratch[n].first_child;
        for (; n && !next; n = thread->nodes[n].parent) {
            marks[thread->nodes[n].timer] -= !(thread->nodes[n].flags & PROFILE_BORROWED);
            next = scratch[n].next_sibling;
        }
        n = next;
    }
}

/* Another thread's counters cannot be read, so an open call has at least what its children have. */
static void settle_counter(struct profile_thread *thread, struct profile_counter *counter, size_t stride,
                           struct scratch *scratch)
{
    for (uint32_t n = 0; n < thread->node_count; n++)
        scratch[n].children = 0;
    for (uint32_t n = thread->node_count; n-- > NODE_ROOT;) {
        struct profile_counter *own = &counter[n * stride];
        if (thread->nodes[n].flags & (PROFILE_OPEN | PROFILE_BORROWED) &&
            !(thread->nodes[n].flags & PROFILE_DETACHED))
            own->inclusive = larger(own->inclusive, own->exclusive + scratch[n].children);
        scratch[thread->nodes[n].parent].children += own->inclusive;
    }
}

bool settle_tree(struct profile *profile, struct profile_thread *thread, const double *folded,
                 uint32_t *marks)
{
    if (thread->node_count <= NODE_ROOT)
        return true;
    struct scratch *scratch = profile_allocate(profile, thread->node_count, sizeof *scratch);
    if (!scratch)
        return false;
    for (uint32_t n = NODE_ROOT; n < thread->node_count; n++)
        scratch[n].children = scratch[n].certain = folded[n];
    add_up(thread, scratch);
    thread->nodes[NODE_NONE] = (struct profile_node){0};
    fit_estimates(thread, scratch);
    mark_recursion(thread, scratch, marks);
    for (uint32_t i = 0; i < profile->counter_count; i++)
        settle_counter(thread, thread->counters + i, profile->counter_count, scratch);
    return true;
}
