#include "reader/model/finish.h"

#include "reader/support/readable.h"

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
        size_t hosts = 0;
        for (const struct symbol *frame = symbol.outer; frame; frame = frame->outer)
            hosts++;
        struct model_place *place = &model->storage->places[i], *next = NULL;
        if (hosts)
            ALLOCATE(model, next, hosts);
        for (const struct symbol *frame = &symbol; frame; frame = frame->outer) {
            struct model_place *outer = frame->outer ? next++ : NULL;
            *place = (struct model_place){key->module, key->build_id, key->offset, frame->function,
                                          frame->file, frame->line,   outer};
            place = outer;
        }
    }
}

bool model_place_has_name(const struct model_place *place)
{
    return *place->module && !g_str_equal(place->function, text_file_name(place->module));
}

bool model_place_runs_openmp(const struct model_place *place)
{
    const char *file = text_file_name(place->module);
    return g_str_has_prefix(file, "libgomp") || g_str_has_prefix(file, "libomp.") ||
           g_str_has_prefix(file, "libiomp") || g_str_has_prefix(file, "libnvomp");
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

void finish_addresses(struct model *model)
{
    finish_places(model);
    finish_tallies(model);
    finish_call_sites(model);
    finish_functions(model);
}
