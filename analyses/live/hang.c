/* A graph of waits. Its vertices are the ranks, then one for "any rank", then one for each collective
 * that ranks are blocked in, which keeps its size linear. Hope spreads backwards from the ranks that
 * run; what it does not reach waits for ever. */
#include "analyses/live/hang.h"

#include "format/mpi_calls.h"

#include <string.h>

struct vertex {
    GPtrArray *needs, *needed_by;
    bool needs_all;               /* of `needs`; else any one will do */
    bool is_free;                 /* it can move, or may come to */
    bool is_reached;              /* by the search at hand */
    unsigned freed;               /* of `needs` */
    const struct live_rank *rank; /* NULL for the others */
    /* A collective's. */
    const char *call;
    uint32_t size, members;
    struct vertex *next_of_communicator;
};

struct waits {
    const struct live *live;
    GPtrArray *vertices;
    struct vertex *anyone;
    GHashTable *collectives; /* the first, by communicator */
};

static void free_vertex(void *item)
{
    struct vertex *vertex = item;
    g_ptr_array_unref(vertex->needs);
    g_ptr_array_unref(vertex->needed_by);
    g_free(vertex);
}

static struct vertex *add_vertex(struct waits *waits)
{
    struct vertex *vertex = g_new(struct vertex, 1);
    *vertex = (struct vertex){.needs = g_ptr_array_new(), .needed_by = g_ptr_array_new()};
    g_ptr_array_add(waits->vertices, vertex);
    return vertex;
}

static void add_need(struct vertex *waiter, struct vertex *awaited)
{
    g_ptr_array_add(waiter->needs, awaited);
    g_ptr_array_add(awaited->needed_by, waiter);
}

/* One member may use the large-count form, and another not. */
static bool is_same_collective(const char *one, const char *other)
{
    if (one == other)
        return true;
    struct mpi_call_kind kind = mpi_call_named(one);
    return kind.traits & CALL_COLLECTIVE && kind.operation != OPERATION_OTHER &&
           kind.operation == mpi_call_named(other).operation;
}

static struct vertex *collective(struct waits *waits, uint32_t communicator, const char *call, uint32_t size)
{
    struct vertex *first = g_hash_table_lookup(waits->collectives, GUINT_TO_POINTER(communicator));
    for (struct vertex *vertex = first; vertex; vertex = vertex->next_of_communicator)
        if (is_same_collective(vertex->call, call))
            return vertex;
    struct vertex *vertex = add_vertex(waits);
    vertex->call = call;
    vertex->size = communicator == COMMUNICATOR_WORLD ? waits->live->world_size : size;
    vertex->needs_all = mpi_call_is(call, CALL_NEEDS_ALL);
    vertex->next_of_communicator = first;
    g_hash_table_insert(waits->collectives, GUINT_TO_POINTER(communicator), vertex);
    return vertex;
}

static bool fits(int32_t wanted, int64_t actual)
{
    return wanted == WAIT_ANY || wanted == actual;
}

/* Whether the peer waits for the other end of the same message, which is then only slow. */
static bool is_under_way(const struct live_rank *rank, const struct image_wait *wait,
                         const struct live_rank *peer)
{
    for (unsigned t = 0; peer->state == LIVE_BLOCKED && t < peer->threads->len; t++) {
        const struct live_thread *thread = live_thread_at(peer, t);
        for (uint32_t i = 0; i < thread->wait_count; i++) {
            const struct image_wait *other = &thread->waits[i];
            bool sends = wait->kind == WAIT_SEND;
            if (other->kind == (sends ? WAIT_RECEIVE : WAIT_SEND) && fits(other->peer, rank->rank) &&
                other->communicator == wait->communicator &&
                (sends ? fits(other->tag, wait->tag) : fits(wait->tag, other->tag)))
                return true;
        }
    }
    return false;
}

static void add_wait(struct waits *waits, struct vertex *waiter, const struct live_thread *thread,
                     const struct image_wait *wait)
{
    const struct live_rank *peer = live_find_rank(waits->live, wait->peer);
    bool is_message = wait->kind == WAIT_SEND || wait->kind == WAIT_RECEIVE;
    if (wait->kind == WAIT_COLLECTIVE && !mpi_call_is(live_call(thread), CALL_WAITS))
        add_need(waiter, collective(waits, wait->communicator, live_call(thread), thread->communicator_size));
    else if (wait->kind == WAIT_COLLECTIVE || (is_message && wait->peer == WAIT_ANY))
        add_need(waiter, waits->anyone);
    else if (is_message && peer && !is_under_way(waiter->rank, wait, peer))
        add_need(waiter, waits->vertices->pdata[peer - live_rank_at(waits->live, 0)]);
    else /* Among several requests, one whose other end is posted has long been done. */
        waiter->is_free |= !is_message || !peer || thread->wait_count == 1;
}

static void add_rank_waits(struct waits *waits, struct vertex *waiter)
{
    for (unsigned t = 0; t < waiter->rank->threads->len; t++) {
        const struct live_thread *thread = live_thread_at(waiter->rank, t);
        if (!thread->blocked)
            continue;
        if (mpi_call_named(live_call(thread)).operation == OPERATION_FINALIZE) {
            add_need(waiter, collective(waits, COMMUNICATOR_WORLD, live_call(thread), 0));
            continue;
        }
        waiter->is_free |= !thread->wait_count;
        for (uint32_t i = 0; i < thread->wait_count; i++)
            add_wait(waits, waiter, thread, &thread->waits[i]);
        if (thread->waits_for_more)
            add_need(waiter, waits->anyone);
    }
}

static void join_collectives(struct waits *waits, struct vertex *member, uint32_t communicator)
{
    for (struct vertex *vertex = g_hash_table_lookup(waits->collectives, GUINT_TO_POINTER(communicator));
         vertex; vertex = vertex->next_of_communicator) {
        vertex->members++;
        if (!g_ptr_array_find(member->needs, vertex, NULL) && !member->rank->finalized)
            add_need(vertex, member);
    }
}

static void build(struct waits *waits)
{
    unsigned rank_count = waits->live->ranks->len;
    for (unsigned i = 0; i < rank_count; i++) {
        struct vertex *vertex = add_vertex(waits);
        vertex->rank = live_rank_at(waits->live, i);
        vertex->is_free = vertex->rank->state == LIVE_RUNNING;
    }
    waits->anyone = add_vertex(waits);
    waits->anyone->size = waits->live->world_size;
    waits->anyone->members = rank_count;
    for (unsigned i = 0; i < rank_count; i++) {
        struct vertex *vertex = waits->vertices->pdata[i];
        add_need(waits->anyone, vertex);
        if (vertex->rank->state == LIVE_BLOCKED)
            add_rank_waits(waits, vertex);
    }
    for (unsigned i = 0; i < rank_count; i++) {
        struct vertex *vertex = waits->vertices->pdata[i];
        GArray *communicators = vertex->rank->communicators;
        join_collectives(waits, vertex, COMMUNICATOR_WORLD);
        for (unsigned c = 0; c < communicators->len; c++)
            if (g_array_index(communicators, uint32_t, c) != COMMUNICATOR_WORLD)
                join_collectives(waits, vertex, g_array_index(communicators, uint32_t, c));
    }
}

static void spread_hope(GPtrArray *vertices)
{
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    for (unsigned i = 0; i < vertices->len; i++) {
        struct vertex *vertex = vertices->pdata[i];
        bool has_unknown_members = !vertex->rank && (!vertex->size || vertex->members < vertex->size);
        if (!vertex->rank || vertex->rank->state == LIVE_BLOCKED)
            vertex->is_free |= !vertex->needs->len || (has_unknown_members && !vertex->needs_all);
        if (vertex->is_free)
            g_ptr_array_add(queue, vertex);
    }
    for (unsigned i = 0; i < queue->len; i++) {
        GPtrArray *waiters = ((struct vertex *)queue->pdata[i])->needed_by;
        for (unsigned w = 0; w < waiters->len; w++) {
            struct vertex *waiter = waiters->pdata[w];
            if (!waiter->is_free && (!waiter->needs_all || ++waiter->freed == waiter->needs->len)) {
                waiter->is_free = true;
                g_ptr_array_add(queue, waiter);
            }
        }
    }
}

/* Marks what the blocked ranks that are free, or those that are not, wait for. */
static void reach(GPtrArray *vertices, bool free)
{
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    for (unsigned i = 0; i < vertices->len; i++) {
        struct vertex *vertex = vertices->pdata[i];
        if (vertex->rank && vertex->rank->state == LIVE_BLOCKED && vertex->is_free == free)
            g_ptr_array_add(queue, vertex);
    }
    for (unsigned i = 0; i < queue->len; i++) {
        GPtrArray *needs = ((struct vertex *)queue->pdata[i])->needs;
        for (unsigned n = 0; n < needs->len; n++) {
            struct vertex *need = needs->pdata[n];
            if (!need->is_reached && need->is_free == free) {
                need->is_reached = true;
                g_ptr_array_add(queue, need);
            }
        }
    }
}

/* A hopeless rank that this vertex waits for: `waiter` itself only if there is no other. */
static struct vertex *next_hopeless(const struct vertex *vertex, const struct vertex *waiter)
{
    struct vertex *found = NULL;
    for (unsigned i = 0; i < vertex->needs->len && (!found || found == waiter); i++) {
        struct vertex *need = vertex->needs->pdata[i];
        if (!need->is_free && !need->rank)
            need = next_hopeless(need, waiter);
        if (need && !need->is_free && need->rank->state == LIVE_BLOCKED)
            found = need;
    }
    return found;
}

static void find_cycle(GArray *cycle, struct vertex *start)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    while (start && g_hash_table_add(seen, start))
        start = next_hopeless(start, start);
    for (struct vertex *at = start; at && (at != start || !cycle->len); at = next_hopeless(at, at))
        g_array_append_val(cycle, at->rank->rank);
}

static GArray *new_ranks(void)
{
    return g_array_new(FALSE, FALSE, sizeof(uint32_t));
}

struct hang hang_analyse(const struct live *live)
{
    g_autoptr(GPtrArray) vertices = g_ptr_array_new_with_free_func(free_vertex);
    g_autoptr(GHashTable) collectives = g_hash_table_new(NULL, NULL);
    build(&(struct waits){.live = live, .vertices = vertices, .collectives = collectives});
    spread_hope(vertices);
    reach(vertices, true);
    reach(vertices, false);

    struct hang hang = {new_ranks(), new_ranks(), new_ranks(), new_ranks(), new_ranks()};
    struct vertex *first_hopeless = NULL;
    for (unsigned i = 0; i < live->ranks->len; i++) {
        struct vertex *vertex = vertices->pdata[i];
        uint32_t rank = vertex->rank->rank;
        if (vertex->rank->state == LIVE_BLOCKED)
            g_array_append_val(hang.blocked, rank);
        else if (vertex->is_reached)
            g_array_append_val(vertex->is_free ? hang.stragglers : hang.lost, rank);
        if (vertex->rank->state == LIVE_BLOCKED && !vertex->is_free) {
            g_array_append_val(hang.hopeless, rank);
            first_hopeless = first_hopeless ? first_hopeless : vertex;
        }
    }
    if (!hang.lost->len)
        find_cycle(hang.cycle, first_hopeless);
    return hang;
}

void hang_clear(struct hang *hang)
{
    g_array_unref(hang->blocked);
    g_array_unref(hang->hopeless);
    g_array_unref(hang->cycle);
    g_array_unref(hang->lost);
    g_array_unref(hang->stragglers);
}
