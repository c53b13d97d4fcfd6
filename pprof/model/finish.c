/* Puts the sums in an order that does not depend on who read what, and makes them the model. */
#include "pprof/model/sums.h"

#include "pprof/read/tau_timers.h"

#include <stdlib.h>

struct model_storage {
    struct sums *sums;
    uint32_t *indexes[TABLE_COUNT]; /* in the model, by id */
    struct model_place *places;
    GPtrArray *blocks; /* everything to free */
};

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static void *allocate(struct model *model, size_t count, size_t size)
{
    void *block = g_malloc0_n(count + 1, size);
    g_ptr_array_add(model->storage->blocks, block);
    return block;
}
#define ALLOCATE(model, array, count) ((array) = allocate(model, count, sizeof *(array)))

static const struct catalog *table_of(const struct model *model, enum table table)
{
    return &model->storage->sums->tables[table];
}

static uint32_t index_of(const struct model *model, enum table table, const void *item)
{
    return item ? model->storage->indexes[table][catalog_id(item)] : MODEL_NONE;
}

static int compare_indexes(const struct model *model, enum table table, const void *a, const void *b)
{
    return COMPARE(index_of(model, table, a), index_of(model, table, b));
}

typedef int key_order(const struct model *model, const void *a, const void *b);

struct sorting {
    const struct model *model;
    key_order *order;
};

static int compare_items(const void *a, const void *b, void *data)
{
    const struct sorting *sorting = data;
    return sorting->order(sorting->model, catalog_key(*(void *const *)a), catalog_key(*(void *const *)b));
}

/* Returns the table's items in order, which become its indexes. */
static GPtrArray *sort_table(struct model *model, enum table table, key_order *order)
{
    uint32_t count = catalog_size(table_of(model, table));
    GPtrArray *items = g_ptr_array_sized_new(count);
    for (uint32_t id = 0; id < count; id++)
        g_ptr_array_add(items, catalog_at(table_of(model, table), id));
    g_ptr_array_sort_with_data(items, compare_items, &(struct sorting){model, order});
    ALLOCATE(model, model->storage->indexes[table], count);
    for (uint32_t i = 0; i < count; i++)
        model->storage->indexes[table][catalog_id(items->pdata[i])] = i;
    return items;
}

static struct spread spread_of(const struct model *model, const struct spread_sum *sum)
{
    bool everywhere = sum->ranks == model->rank_count;
    double total = from_fixed(sum->sum), min = everywhere ? sum->min : MIN(sum->min, 0);
    uint32_t max_rank = sum->ranks ? sum->max_rank : model->ranks[0].rank;
    /* Rounding must not take the mean outside its bounds. */
    return (struct spread){
        total, fmin(fmax(total / model->rank_count, min), sum->max), min, sum->max, max_rank, sum->ranks};
}

static int compare_ranks(const void *a, const void *b)
{
    return COMPARE(((const struct model_rank *)a)->rank, ((const struct model_rank *)b)->rank);
}

static void finish_ranks(struct model *model)
{
    struct sums *sums = model->storage->sums;
    g_array_sort(sums->ranks, compare_ranks);
    model->ranks = (void *)sums->ranks->data;
    model->rank_count = sums->ranks->len;
    g_autoptr(GHashTable) hosts = g_hash_table_new(NULL, NULL);
    for (const struct model_rank *rank = model->ranks; rank < model->ranks + model->rank_count; rank++) {
        g_hash_table_add(hosts, (void *)rank->host);
        model->wall = MAX(model->wall, rank->wall);
        for (uint32_t i = 0; i < rank->thread_count; i++)
            model->thread_count += !(rank->threads[i].flags & THREAD_TRACK);
    }
    model->host_count = g_hash_table_size(hosts);
    model->metadata = (void *)sums->metadata->data;
    model->metadata_count = sums->metadata->len;
    model->command = "";
    for (uint32_t i = 0; i < model->metadata_count; i++)
        if (strcmp(model->metadata[i].key, METADATA_COMMAND) == 0)
            model->command = model->metadata[i].value;
}

static void renumber_stacks(const struct model *model)
{
    for (const struct model_rank *rank = model->ranks; rank < model->ranks + model->rank_count; rank++) {
        for (uint32_t i = 0; i < rank->thread_count; i++) {
            struct model_frame *stack = (struct model_frame *)rank->threads[i].stack;
            for (uint32_t depth = 0; depth < rank->threads[i].stack_depth; depth++)
                stack[depth].timer = model->storage->indexes[TABLE_TIMERS][stack[depth].timer];
        }
    }
}

static int order_names(const struct model *model G_GNUC_UNUSED, const void *a, const void *b)
{
    return strcmp(a, b);
}

static int order_timers(const struct model *model G_GNUC_UNUSED, const void *a, const void *b)
{
    int root_first = COMPARE(strcmp(a, IMAGE_ROOT_NAME) != 0, strcmp(b, IMAGE_ROOT_NAME) != 0);
    return root_first ? root_first : strcmp(a, b);
}

/* A run that was killed as it began may not have come this far. */
static void ensure_root(struct sums *sums)
{
    struct timer_sum *timer =
        catalog_get(&sums->tables[TABLE_TIMERS], IMAGE_ROOT_NAME, strlen(IMAGE_ROOT_NAME));
    if (!timer->group)
        timer->group = timer->file = timer->backend = "";
    struct node_key key = {NULL, timer};
    SUM_OF(sums, TABLE_NODES, key);
}

static void finish_timers(struct model *model, const struct filter *filter)
{
    g_autoptr(GPtrArray) sums = sort_table(model, TABLE_TIMERS, order_timers);
    ALLOCATE(model, model->timers, model->timer_count = sums->len);
    for (uint32_t i = 0; i < sums->len; i++) {
        const struct timer_sum *sum = sums->pdata[i];
        model->timers[i] = (struct model_timer){
            .name = catalog_key(sum),
            .group = sum->group,
            .file = sum->file,
            .backend = sum->backend,
            .flags = sum->flags,
            .line = sum->line,
            .marks = sum->marks,
            .selected = filter_takes_timer(filter, catalog_key(sum), sum->group),
            .calls = sum->calls,
            .child_calls = sum->child_calls,
            .inclusive = spread_of(model, &sum->inclusive),
            .exclusive = spread_of(model, &sum->exclusive),
            .exclusive_squares = from_fixed(sum->exclusive_squares),
            .shortest = sum->shortest,
            .longest = sum->longest,
        };
    }
}

static int order_nodes(const struct model *model, const void *a, const void *b)
{
    return compare_indexes(model, TABLE_TIMERS, ((const struct node_key *)a)->timer,
                           ((const struct node_key *)b)->timer);
}

/* Gives each node its place in a walk from the root down, by the sizes of the subtrees. */
static void number_nodes(struct model *model)
{
    const struct catalog *table = table_of(model, TABLE_NODES);
    g_autoptr(GPtrArray) by_timer = sort_table(model, TABLE_NODES, order_nodes);
    uint32_t *indexes = model->storage->indexes[TABLE_NODES];
    g_autofree uint32_t *beneath = g_new0(uint32_t, by_timer->len), *taken = g_new0(uint32_t, by_timer->len);
    for (uint32_t id = by_timer->len; id-- > 1;)
        beneath[catalog_id(((const struct node_key *)catalog_key(catalog_at(table, id)))->parent)] +=
            beneath[id] + 1;
    for (uint32_t i = 0; i < by_timer->len; i++) {
        const struct node_sum *parent = ((const struct node_key *)catalog_key(by_timer->pdata[i]))->parent;
        uint32_t id = catalog_id(by_timer->pdata[i]);
        indexes[id] = parent ? 1 + taken[catalog_id(parent)] : 0;
        if (parent)
            taken[catalog_id(parent)] += beneath[id] + 1;
    }
    for (uint32_t id = 1; id < by_timer->len; id++)
        indexes[id] += index_of(model, TABLE_NODES,
                                ((const struct node_key *)catalog_key(catalog_at(table, id)))->parent);
}

static void link_nodes(struct model *model)
{
    for (uint32_t n = model->node_count; n-- > 1;) {
        struct model_node *parent = &model->nodes[model->nodes[n].parent];
        model->nodes[n].next_sibling = parent->first_child;
        parent->first_child = n;
    }
    g_autofree uint32_t *on_path = g_new0(uint32_t, model->timer_count);
    for (uint32_t n = 0; n < model->node_count; n++) {
        struct model_node *node = &model->nodes[n];
        for (uint32_t left = n - 1; left != node->parent; left = model->nodes[left].parent)
            on_path[model->nodes[left].timer]--;
        node->marks |= on_path[node->timer]++ ? MARK_RECURSIVE : 0;
        node->depth = n ? model->nodes[node->parent].depth + 1 : 0;
    }
}

static void finish_nodes(struct model *model)
{
    number_nodes(model);
    ALLOCATE(model, model->nodes, model->node_count = catalog_size(table_of(model, TABLE_NODES)));
    for (uint32_t id = 0; id < model->node_count; id++) {
        const struct node_sum *sum = catalog_at(table_of(model, TABLE_NODES), id);
        const struct node_key *key = catalog_key(sum);
        model->nodes[index_of(model, TABLE_NODES, sum)] = (struct model_node){
            .parent = index_of(model, TABLE_NODES, key->parent),
            .first_child = MODEL_NONE,
            .next_sibling = MODEL_NONE,
            .timer = index_of(model, TABLE_TIMERS, key->timer),
            .marks = sum->marks,
            .threads = sum->threads,
            .calls = sum->calls,
            .wall = spread_of(model, &sum->wall),
            .inclusive = from_fixed(sum->inclusive),
            .exclusive = from_fixed(sum->exclusive),
        };
    }
    link_nodes(model);
}

static int order_counters(const struct model *model G_GNUC_UNUSED, const void *a, const void *b)
{
    return strcmp(((const struct counter_key *)a)->name, ((const struct counter_key *)b)->name);
}

static void finish_counters(struct model *model)
{
    g_autoptr(GPtrArray) sums = sort_table(model, TABLE_COUNTERS, order_counters);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < sums->len; i++) {
        const struct counter_key *key = catalog_key(sums->pdata[i]);
        if (!names->len || names->pdata[names->len - 1] != key->name)
            g_ptr_array_add(names, (void *)key->name);
    }
    size_t count = model->counter_count = names->len;
    ALLOCATE(model, model->counters, count);
    struct profile_counter *values;
    ALLOCATE(model, values, count * ((size_t)model->timer_count + model->node_count));
    for (uint32_t i = 0; i < model->timer_count; i++, values += count)
        model->timers[i].counters = values;
    for (uint32_t i = 0; i < model->node_count; i++, values += count)
        model->nodes[i].counters = values;
    for (guint i = 0, counter = 0; i < sums->len; i++) {
        const struct counter_sum *sum = sums->pdata[i];
        const struct counter_key *key = catalog_key(sum);
        counter += names->pdata[counter] != key->name;
        model->counters[counter] = key->name;
        values = key->timer ? model->timers[index_of(model, TABLE_TIMERS, key->timer)].counters
                            : model->nodes[index_of(model, TABLE_NODES, key->node)].counters;
        values[counter] = (struct profile_counter){from_fixed(sum->inclusive), from_fixed(sum->exclusive)};
    }
}

static int order_places(const struct model *model G_GNUC_UNUSED, const void *left, const void *right)
{
    const struct place_key *a = left, *b = right;
    return a->module != b->module       ? strcmp(a->module, b->module)
           : a->build_id != b->build_id ? strcmp(a->build_id, b->build_id)
           : a->offset != b->offset     ? COMPARE(a->offset, b->offset)
                                        : COMPARE(a->use, b->use);
}

static void finish_places(struct model *model)
{
    g_autoptr(GPtrArray) sums = sort_table(model, TABLE_PLACES, order_places);
    ALLOCATE(model, model->storage->places, sums->len);
    for (guint i = 0; i < sums->len; i++) {
        const struct place_key *key = catalog_key(sums->pdata[i]);
        struct symbol symbol = place_symbol(key);
        model->storage->places[i] = (struct model_place){key->module,     key->build_id, key->offset,
                                                         symbol.function, symbol.file,   symbol.line};
    }
}

static const struct model_place *place_of(const struct model *model, const struct place_sum *place)
{
    return place ? &model->storage->places[index_of(model, TABLE_PLACES, place)] : NULL;
}

static const struct chain_key *link_of(const struct chain_sum *chain)
{
    return catalog_key(chain);
}

static int compare_chains(const struct model *model, const struct chain_sum *a, const struct chain_sum *b)
{
    for (; a && b; a = link_of(a)->outer, b = link_of(b)->outer)
        if (link_of(a)->place != link_of(b)->place)
            return compare_indexes(model, TABLE_PLACES, link_of(a)->place, link_of(b)->place);
    return COMPARE(a != NULL, b != NULL);
}

static int order_tallies(const struct model *model, const void *left, const void *right)
{
    const struct tally_key *a = left, *b = right;
    return a->node != b->node       ? compare_indexes(model, TABLE_NODES, a->node, b->node)
           : a->timer != b->timer   ? compare_indexes(model, TABLE_TIMERS, a->timer, b->timer)
           : a->kind != b->kind     ? COMPARE(a->kind, b->kind)
           : a->place != b->place   ? compare_indexes(model, TABLE_PLACES, a->place, b->place)
           : a->text != b->text     ? g_strcmp0(a->text, b->text)
           : a->detail != b->detail ? COMPARE(a->detail, b->detail)
                                    : compare_chains(model, a->callers, b->callers);
}

static void list_callers(struct model *model, struct model_tally *tally, const struct chain_sum *callers)
{
    for (const struct chain_sum *chain = callers; chain; chain = link_of(chain)->outer)
        tally->caller_count++;
    const struct model_place **places;
    tally->callers = ALLOCATE(model, places, tally->caller_count);
    for (const struct chain_sum *chain = callers; chain; chain = link_of(chain)->outer)
        *places++ = place_of(model, link_of(chain)->place);
}

static void finish_tallies(struct model *model)
{
    g_autoptr(GPtrArray) sums = sort_table(model, TABLE_TALLIES, order_tallies);
    ALLOCATE(model, model->tallies, model->tally_count = sums->len);
    for (uint32_t i = 0; i < sums->len; i++) {
        const struct tally_sum *sum = sums->pdata[i];
        const struct tally_key *key = catalog_key(sum);
        struct model_tally *tally = &model->tallies[i];
        *tally = (struct model_tally){
            .node = index_of(model, TABLE_NODES, key->node),
            .timer = index_of(model, TABLE_TIMERS, key->timer),
            .kind = key->kind,
            .detail = key->detail,
            .place = place_of(model, key->place),
            .text = key->text ? key->text : "",
            .count = sum->count,
            .amount = sum->amount,
            .time = from_fixed(sum->time),
        };
        if (key->callers)
            list_callers(model, tally, key->callers);
        if (key->node && !model->nodes[tally->node].tally_count++)
            model->nodes[tally->node].tallies = tally;
    }
}

static int order_call_sites(const struct model *model, const void *left, const void *right)
{
    const struct call_site_key *a = left, *b = right;
    return a->timer != b->timer ? compare_indexes(model, TABLE_TIMERS, a->timer, b->timer)
                                : compare_indexes(model, TABLE_PLACES, a->place, b->place);
}

static void finish_call_sites(struct model *model)
{
    g_autoptr(GPtrArray) sums = sort_table(model, TABLE_CALL_SITES, order_call_sites);
    ALLOCATE(model, model->call_sites, model->call_site_count = sums->len);
    for (uint32_t i = 0; i < sums->len; i++) {
        const struct call_site_sum *sum = sums->pdata[i];
        const struct call_site_key *key = catalog_key(sum);
        model->call_sites[i] = (struct model_call_site){
            .timer = index_of(model, TABLE_TIMERS, key->timer),
            .place = place_of(model, key->place),
            .calls = sum->calls,
            .bytes = sum->bytes,
            .time = spread_of(model, &sum->time.closed),
        };
        memcpy(model->call_sites[i].sizes, sum->sizes, sizeof sum->sizes);
    }
}

static int order_functions(const struct model *model G_GNUC_UNUSED, const void *left, const void *right)
{
    const struct function_key *a = left, *b = right;
    return a->name != b->name       ? strcmp(a->name, b->name)
           : a->module != b->module ? strcmp(a->module, b->module)
                                    : COMPARE(a->waiting, b->waiting);
}

static void finish_functions(struct model *model)
{
    g_autoptr(GPtrArray) sums = sort_table(model, TABLE_FUNCTIONS, order_functions);
    ALLOCATE(model, model->functions, model->function_count = sums->len);
    for (uint32_t i = 0; i < sums->len; i++) {
        const struct function_sum *sum = sums->pdata[i];
        const struct function_key *key = catalog_key(sum);
        model->functions[i] = (struct model_function){key->name, key->module, key->waiting, sum->samples,
                                                      spread_of(model, &sum->time.closed)};
    }
}

static void finish_events_and_warnings(struct model *model)
{
    g_autoptr(GPtrArray) events = sort_table(model, TABLE_EVENTS, order_names);
    ALLOCATE(model, model->events, model->event_count = events->len);
    for (uint32_t i = 0; i < events->len; i++)
        model->events[i] =
            (struct model_event){catalog_key(events->pdata[i]), event_moments(events->pdata[i])};
    g_autoptr(GPtrArray) warnings = sort_table(model, TABLE_WARNINGS, order_names);
    ALLOCATE(model, model->warnings, model->warning_count = warnings->len);
    for (uint32_t i = 0; i < warnings->len; i++) {
        const struct warning_sum *sum = warnings->pdata[i];
        model->warnings[i] = (struct model_warning){catalog_key(sum), sum->ranks, sum->first_rank};
    }
}

struct model *sums_finish(struct sums *sums, struct run *run, const struct filter *filter)
{
    struct model *model = g_new0(struct model, 1);
    *model = (struct model){.run = run,
                            .has_time = !sums->lacks_time,
                            .has_paths = sums->has_paths,
                            .storage = g_new0(struct model_storage, 1)};
    model->storage->sums = sums;
    model->storage->blocks = g_ptr_array_new_with_free_func(g_free);
    ensure_root(sums);
    finish_ranks(model);
    finish_timers(model, filter);
    renumber_stacks(model);
    finish_nodes(model);
    finish_counters(model);
    finish_places(model);
    finish_tallies(model);
    finish_call_sites(model);
    finish_functions(model);
    finish_events_and_warnings(model);
    return model;
}

void model_free(struct model *model)
{
    if (!model)
        return;
    sums_free(model->storage->sums);
    g_ptr_array_unref(model->storage->blocks);
    g_free(model->storage);
    g_free(model);
}

uint32_t model_find_timer(const struct model *model, const char *name)
{
    return index_of(model, TABLE_TIMERS,
                    catalog_find(table_of(model, TABLE_TIMERS), name, tau_name_length(name, strlen(name))));
}
