#include "analyses/traffic.h"

#include "reader/support/copy.h"

#include <string.h>

/* One worker's state. Totals are whole numbers, so that the order of merging does not matter. */
struct reading {
    const struct filter *filter;
    GByteArray *taken; /* by timer of the process: whether the filter takes it */
    GArray *pairs;     /* of the rank that is being read */
    uint32_t rank;
    struct rank_traffic rank_traffic;
    struct traffic_summary summary;

    /* Equal in all workers. */
    const struct model *model;
    uint32_t *hosts; /* as model.ranks: a number from 1 for each name, or 0 */
    GMutex *cells_lock;
    void (*take)(const struct rank_pair *pair, void *data);
    void *data;
};

uint64_t size_class_least(unsigned size_class)
{
    return size_class > SIZE_CLASS_EMPTY ? UINT64_C(1) << (size_class - SIZE_CLASS_EMPTY - 1) : 0;
}

uint64_t size_class_most(unsigned size_class)
{
    return size_class > SIZE_CLASS_EMPTY ? 2 * size_class_least(size_class) - 1 : 0;
}

static void add(struct transfers *sum, struct transfers more)
{
    sum->count += more.count;
    sum->bytes += more.bytes;
}

static struct transfers transfers_of(const struct profile_moments *moments)
{
    double bytes = moments->mean * (double)moments->count + 0.5;
    return (struct transfers){moments->count, bytes >= 0 && bytes < 0x1p64 ? (uint64_t)bytes : 0};
}

static void add_pair(struct reading *reading, uint64_t to, struct transfers messages)
{
    if (to < PEER_OUTSIDE_WORLD)
        g_array_append_val(reading->pairs, ((struct rank_pair){reading->rank, (uint32_t)to, messages}));
}

/* TAU's files have only events. Those with " : " repeat others, by call path. */
static void read_tau_event(struct reading *reading, const char *name, struct transfers transfers)
{
    static const char to_node[] = "Message size sent to node ";
    if (strstr(name, " : "))
        return;
    if (g_str_has_prefix(name, to_node) && g_ascii_isdigit(name[strlen(to_node)]))
        add_pair(reading, g_ascii_strtoull(name + strlen(to_node), NULL, 10), transfers);
    else if (g_str_has_prefix(name, "Message size sent to all nodes"))
        add(&reading->rank_traffic.sent, transfers);
    else if (g_str_has_prefix(name, "Message size received from all nodes"))
        add(&reading->rank_traffic.received, transfers);
    else if (g_str_has_prefix(name, "Message size for "))
        add(&reading->summary.totals[TRAFFIC_COLLECTIVE], transfers);
    else if (g_str_has_prefix(name, "MPI-IO Bytes "))
        add(&reading->summary.totals[TRAFFIC_FILE], transfers);
}

static bool takes_node(const struct reading *reading, const struct profile_thread *thread, uint32_t node)
{
    return !reading->taken->len || (node != NODE_NONE && node < thread->node_count &&
                                    reading->taken->data[thread->nodes[node].timer]);
}

static void read_stats(struct reading *reading, const struct process *process,
                       const struct profile_thread *thread)
{
    for (const struct profile_stat *stat = thread->stats; stat < thread->stats + thread->stat_count; stat++) {
        struct transfers transfers = transfers_of(&stat->moments);
        unsigned kind = IMAGE_KIND_OF(stat->key);
        if (kind == STAT_EVENT && !process->image) {
            read_tau_event(reading, profile_text(process->profile, stat->key.subject), transfers);
        } else if (kind == STAT_SENT && takes_node(reading, thread, stat->key.node)) {
            add(&reading->rank_traffic.sent, transfers);
            add_pair(reading, stat->key.subject, transfers);
        } else if (kind == STAT_RECEIVED && takes_node(reading, thread, stat->key.node)) {
            add(&reading->rank_traffic.received, transfers);
        }
    }
}

static void read_sizes(struct reading *reading, const struct profile_thread *thread)
{
    for (const struct profile_tally *tally = thread->tallies; tally < thread->tallies + thread->tally_count;
         tally++) {
        unsigned kind = IMAGE_KIND_OF(tally->key), traffic = TRANSFER_TRAFFIC_OF(tally->key);
        unsigned size_class = TRANSFER_SIZE_CLASS_OF(tally->key);
        if ((kind != TALLY_CALL_SITE && kind != TALLY_MORE_TRANSFERS) || traffic == TRAFFIC_NONE ||
            traffic >= TRAFFIC_KINDS || size_class >= SIZE_CLASSES ||
            !takes_node(reading, thread, tally->key.node))
            continue;
        struct transfers transfers = {tally->count, tally->amount};
        add(&reading->summary.sizes[traffic][size_class], transfers);
        if (traffic != TRAFFIC_SENT && traffic != TRAFFIC_RECEIVED) /* those come from the stats */
            add(&reading->summary.totals[traffic], transfers);
    }
}

static void visit(void *state, const struct process *process)
{
    struct reading *reading = state;
    const struct profile *profile = process->profile;
    reading->rank = process->rank;
    if (reading->filter && (reading->filter->names || reading->filter->groups)) {
        g_byte_array_set_size(reading->taken, profile->timer_count);
        for (uint32_t timer = 0; timer < profile->timer_count; timer++)
            reading->taken->data[timer] =
                timer && filter_takes_timer(reading->filter, profile->timers[timer].name.text,
                                            profile->timers[timer].group);
    }
    for (uint32_t i = 0; i < process->thread_count; i++) {
        read_stats(reading, process, process->threads[i]);
        read_sizes(reading, process->threads[i]);
    }
}

static int compare_receivers(const void *left, const void *right)
{
    uint32_t a = ((const struct rank_pair *)left)->to, b = ((const struct rank_pair *)right)->to;
    return COMPARE(a, b);
}

/* Leaves one pair for each receiver, and returns their number. */
static uint32_t pool_pairs(GArray *array)
{
    struct rank_pair *pairs = (struct rank_pair *)array->data;
    uint32_t count = 0;
    g_array_sort(array, compare_receivers);
    for (uint32_t i = 0; i < array->len; i++) {
        if (count && pairs[count - 1].to == pairs[i].to)
            add(&pairs[count - 1].messages, pairs[i].messages);
        else
            pairs[count++] = pairs[i];
    }
    return count;
}

static enum reach reach_of(const struct reading *reading, uint32_t sender_index, const struct rank_pair *pair)
{
    uint32_t receiver_index = model_find_rank(reading->model, pair->to);
    if (pair->from == pair->to)
        return REACH_SELF;
    if (receiver_index == MODEL_NONE || !reading->hosts[sender_index] || !reading->hosts[receiver_index])
        return REACH_UNKNOWN;
    return reading->hosts[sender_index] == reading->hosts[receiver_index] ? REACH_SAME_HOST
                                                                          : REACH_OTHER_HOST;
}

static bool outranks(const struct rank_pair *pair, const struct rank_pair *other)
{
    if (pair->messages.bytes != other->messages.bytes)
        return pair->messages.bytes > other->messages.bytes;
    if (pair->messages.count != other->messages.count)
        return pair->messages.count > other->messages.count;
    return pair->from != other->from ? pair->from < other->from : pair->to < other->to;
}

static void offer_top_pair(struct rank_pair top[TRAFFIC_TOP_PAIRS], const struct rank_pair *pair)
{
    for (int place = TRAFFIC_TOP_PAIRS - 1; place >= 0 && outranks(pair, &top[place]); place--) {
        if (place + 1 < TRAFFIC_TOP_PAIRS)
            top[place + 1] = top[place];
        top[place] = *pair;
    }
}

static void summarise_rank(struct reading *reading, const struct rank_pair *pairs, uint32_t count)
{
    struct traffic_summary *summary = &reading->summary;
    uint32_t index = model_find_rank(reading->model, reading->rank);
    if (index == MODEL_NONE) /* its file has appeared, or been mended, since the model was built */
        return;
    reading->rank_traffic.peers = count;
    summary->ranks[index] = reading->rank_traffic;
    add(&summary->totals[TRAFFIC_SENT], reading->rank_traffic.sent);
    add(&summary->totals[TRAFFIC_RECEIVED], reading->rank_traffic.received);
    summary->pair_count += count;
    for (uint32_t i = 0; i < count; i++) {
        add(&summary->reaches[reach_of(reading, index, &pairs[i])], pairs[i].messages);
        offer_top_pair(summary->top_pairs, &pairs[i]);
    }

    struct transfers *row =
        summary->cells + (size_t)(reading->rank / summary->ranks_per_cell) * summary->side;
    g_mutex_lock(reading->cells_lock);
    for (uint32_t i = 0; i < count && pairs[i].to < summary->world_size; i++)
        add(&row[pairs[i].to / summary->ranks_per_cell], pairs[i].messages);
    g_mutex_unlock(reading->cells_lock);
}

static void end_rank(void *state)
{
    struct reading *reading = state;
    uint32_t count = pool_pairs(reading->pairs);
    const struct rank_pair *pairs = (const struct rank_pair *)reading->pairs->data;
    if (reading->model)
        summarise_rank(reading, pairs, count);
    else
        for (uint32_t i = 0; i < count; i++)
            reading->take(&pairs[i], reading->data);
    g_array_set_size(reading->pairs, 0);
    reading->rank_traffic = (struct rank_traffic){0};
}

/* The shared state is a pattern for the workers', and beside it the sums of those that have ended. */
struct walk {
    struct reading pattern;
    struct traffic_summary *sums;
};

static void *begin(void *shared)
{
    struct reading *reading = copy_bytes(&((struct walk *)shared)->pattern, sizeof *reading);
    reading->taken = g_byte_array_new();
    reading->pairs = g_array_new(FALSE, FALSE, sizeof(struct rank_pair));
    return reading;
}

static void add_summary(struct traffic_summary *sums, const struct traffic_summary *more)
{
    for (unsigned traffic = 0; traffic < TRAFFIC_KINDS; traffic++) {
        add(&sums->totals[traffic], more->totals[traffic]);
        for (unsigned size_class = 0; size_class < SIZE_CLASSES; size_class++)
            add(&sums->sizes[traffic][size_class], more->sizes[traffic][size_class]);
    }
    for (unsigned reach = 0; reach < REACHES; reach++)
        add(&sums->reaches[reach], more->reaches[reach]);
    for (uint64_t i = 0; i < MIN(more->pair_count, TRAFFIC_TOP_PAIRS); i++)
        offer_top_pair(sums->top_pairs, &more->top_pairs[i]);
    sums->pair_count += more->pair_count;
}

static void merge(void *shared, void *state)
{
    struct walk *walk = shared;
    struct reading *reading = state;
    if (walk->sums)
        add_summary(walk->sums, &reading->summary);
    g_byte_array_unref(reading->taken);
    g_array_unref(reading->pairs);
    g_free(reading);
}

static uint32_t *number_hosts(const struct model *model)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
    uint32_t *hosts = g_new0(uint32_t, model->rank_count);
    for (uint32_t i = 0; i < model->rank_count; i++) {
        const char *host = model->ranks[i].host;
        if (*host && !g_hash_table_contains(numbers, host))
            g_hash_table_insert(numbers, (char *)host, GUINT_TO_POINTER(i + 1));
        hosts[i] = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, host));
    }
    return hosts;
}

struct traffic_summary *traffic_analyse(const struct model *model, const struct filter *filter,
                                        uint32_t largest_side, GError **error)
{
    struct run *run = model->run;
    struct traffic_summary *summary = g_new0(struct traffic_summary, 1);
    uint32_t last_rank = MAX(run->files[run->file_count - 1].rank, model->ranks[model->rank_count - 1].rank);
    summary->world_size = MAX(MIN(run->world_size, PEER_OUTSIDE_WORLD), last_rank + 1);
    summary->ranks_per_cell = (summary->world_size - 1) / MAX(largest_side, 1) + 1;
    summary->side = (summary->world_size - 1) / summary->ranks_per_cell + 1;
    summary->cells = g_new0(struct transfers, (size_t)summary->side * summary->side);
    summary->ranks = g_new0(struct rank_traffic, model->rank_count);

    g_auto(GMutex) cells_lock;
    g_mutex_init(&cells_lock);
    g_autofree uint32_t *hosts = number_hosts(model);
    struct walk walk = {
        {.filter = filter, .summary = *summary, .model = model, .hosts = hosts, .cells_lock = &cells_lock},
        summary};
    if (run_walk(run, filter,
                 &(struct visitor){.begin = begin, .visit = visit, .end_rank = end_rank, .merge = merge},
                 &walk, error))
        return summary;
    traffic_free(summary);
    return NULL;
}

void traffic_free(struct traffic_summary *summary)
{
    g_free(summary->cells);
    g_free(summary->ranks);
    g_free(summary);
}

bool traffic_each_pair(struct run *run, const struct filter *filter,
                       void (*take)(const struct rank_pair *pair, void *data), void *data, GError **error)
{
    struct walk walk = {.pattern = {.filter = filter, .take = take, .data = data}};
    return run_walk(run, filter,
                    &(struct visitor){.begin = begin,
                                      .visit = visit,
                                      .end_rank = end_rank,
                                      .merge = merge,
                                      .in_order = true,
                                      .prints = true},
                    &walk, error);
}
