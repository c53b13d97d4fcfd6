/* Bodies, puts and waits. */
#include "adapters/flow/flow.h"
#include "profiler/tally.h"

#include <stdio.h>

struct put_site {
    struct tarry_site site;
    uint32_t port;
};

static void occupy(struct flow_occupancy *occupancy, uint64_t now)
{
    uint64_t state = __atomic_load_n(&occupancy->state, __ATOMIC_RELAXED), count;
    if (unlikely(!__atomic_load_n(&occupancy->first, __ATOMIC_RELAXED)))
        __atomic_compare_exchange_n(&occupancy->first, &(uint64_t){0}, now, false, __ATOMIC_RELAXED,
                                    __ATOMIC_RELAXED);
    do {
        count = state & FLOW_COUNT_MASK;
        if (unlikely(count == FLOW_COUNT_MASK))
            return;
    } while (!__atomic_compare_exchange_n(&occupancy->state, &state,
                                          state + 1 - (count ? 0 : flow_grains(now)), true, __ATOMIC_RELAXED,
                                          __ATOMIC_RELAXED));
    uint64_t peak = __atomic_load_n(&occupancy->peak, __ATOMIC_RELAXED);
    while (unlikely(peak <= count) && !__atomic_compare_exchange_n(&occupancy->peak, &peak, count + 1, true,
                                                                   __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
}

static void vacate(struct flow_occupancy *occupancy, uint64_t now)
{
    uint64_t state = __atomic_load_n(&occupancy->state, __ATOMIC_RELAXED), count;
    do {
        count = state & FLOW_COUNT_MASK;
        if (unlikely(!count))
            return;
        if (now > __atomic_load_n(&occupancy->last, __ATOMIC_RELAXED))
            __atomic_store_n(&occupancy->last, now, __ATOMIC_RELAXED);
    } while (!__atomic_compare_exchange_n(&occupancy->state, &state,
                                          state - 1 + (count > 1 ? 0 : flow_grains(now)), true,
                                          __ATOMIC_RELAXED, __ATOMIC_RELAXED));
}

/* Returns the start of a call that is timed and not inside another of the same subject, else 0. */
static inline uint64_t begin_call(struct tarry_site *site, uint32_t kind, uint32_t subject)
{
    uint64_t start = 0;
    struct open_region *region = region_begin(site, &start);
    if (!region || !start)
        return 0;
    struct image_tally *tally = profiler_tally(kind, NODE_NONE, subject);
    tally->count++;
    if (tally->amount)
        return 0;
    region->data = site;
    return tally->amount = start;
}

/* False if a reset or a fork has made the call unknown. */
static inline bool end_call(uint32_t kind, uint32_t subject, uint64_t end)
{
    struct image_tally *tally = profiler_tally(kind, NODE_NONE, subject);
    uint64_t start = tally->amount;
    tally->amount = 0;
    __atomic_signal_fence(__ATOMIC_SEQ_CST); /* a kill here loses one call's time, and never doubles it */
    tally->ticks += start && end > start ? end - start : 0;
    return start;
}

static void body_ended(void *site, uint64_t ticks)
{
    tarry_flow_node *node = (void *)((char *)site - offsetof(tarry_flow_node, body));
    if (end_call(TALLY_FLOW_BODY, node->object.number, ticks))
        vacate(&((struct image_flow_node *)node->object.record)->bodies, ticks);
}

static void put_ended(void *site, uint64_t ticks)
{
    end_call(TALLY_FLOW_PUT, ((const struct put_site *)site)->port, ticks);
}

/* Named as `tarry graph` names the node. */
static struct tarry_site site_of(const tarry_flow_node *node, const char *suffix)
{
    RTS_KEEP_ERRNO;
    char name[1024];
    if (node->own.name)
        snprintf(name, sizeof name, "%.1000s%s", profiler_text(node->own.name), suffix);
    else
        snprintf(name, sizeof name, "%.1000s %u%s", profiler_text(node->own.type), node->place, suffix);
    return region_shared_site(name, TARRY_KIND_FUNCTION | TARRY_FORCE, FLOW_GROUP, 0);
}

__attribute__((noinline)) static void name_body(tarry_flow_node *node)
{
    struct tarry_site site = site_of(node, "");
    RTS_LOCKED;
    if (!node->body.ended) {
        node->body.flags = site.flags;
        node->body.ended = body_ended;
    }
    __atomic_store_n(&node->body.timer, site.timer, __ATOMIC_RELEASE);
}

void tarry_flow_body_begin(tarry_flow_node *node)
{
    if (!node)
        return;
    if (unlikely(!__atomic_load_n(&node->body.timer, __ATOMIC_ACQUIRE)))
        name_body(node);
    uint64_t start = begin_call(&node->body, TALLY_FLOW_BODY, node->object.number);
    if (start)
        occupy(&((struct image_flow_node *)flow_record(&node->object))->bodies, start);
}

void tarry_flow_body_end(tarry_flow_node *node)
{
    if (node)
        region_end_site(&node->body);
}

static struct tarry_site *name_put(tarry_flow_port *port)
{
    struct put_site initial = {site_of(port->node, " (put)"), port->object.number};
    initial.site.ended = put_ended;
    RTS_LOCKED;
    struct put_site *put = port->put ? NULL : rts_allocate(sizeof *put);
    if (put) {
        *put = initial;
        __atomic_store_n(&port->put, &put->site, __ATOMIC_RELEASE);
    }
    return port->put;
}

void tarry_flow_put_begin(tarry_flow_port *output)
{
    struct tarry_site *site = output ? __atomic_load_n(&output->put, __ATOMIC_ACQUIRE) : NULL;
    if (site || (output && (site = name_put(output))))
        begin_call(site, TALLY_FLOW_PUT, output->object.number);
}

void tarry_flow_put_end(tarry_flow_port *output)
{
    if (output)
        region_end_site(__atomic_load_n(&output->put, __ATOMIC_ACQUIRE));
}

static void reserve(struct flow_waits *waits)
{
    __atomic_fetch_add(&waits->reserved, 1, __ATOMIC_RELAXED);
    occupy(&waits->held, rts_ticks());
}

void tarry_flow_graph_reserve(tarry_flow_graph *graph)
{
    if (graph)
        reserve(&((struct image_flow_graph *)flow_record(&graph->object))->waits);
}

void tarry_flow_graph_release(tarry_flow_graph *graph)
{
    if (graph)
        vacate(&((struct image_flow_graph *)flow_record(&graph->object))->waits.held, rts_ticks());
}

void tarry_flow_node_reserve(tarry_flow_node *node)
{
    if (node)
        reserve(&((struct image_flow_node *)flow_record(&node->object))->waits);
}

void tarry_flow_node_release(tarry_flow_node *node)
{
    if (node)
        vacate(&((struct image_flow_node *)flow_record(&node->object))->waits.held, rts_ticks());
}
