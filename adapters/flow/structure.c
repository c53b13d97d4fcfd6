/* Graphs, nodes, ports and edges. */
#include "adapters/flow/flow.h"
#include "rts/pair_map.h"

#include <string.h>

struct edge {
    struct flow_object object;
    struct image_flow_edge own;
};

/* Under the runtime's lock. */
static struct {
    struct flow_object *first, *last;
    struct flow_object *unpublished; /* the first that the image lacks */
    uint32_t total, made[IMAGE_FLOW_EDGE - IMAGE_FLOW_GRAPH + 1];
    struct pair_map edges;
} objects;

#define SET_FIELD(holder, field, value) \
    (((__typeof__((holder)->own) *)(holder)->object.record)->field = (holder)->own.field = (value))

static struct image_record *own_record(struct flow_object *object)
{
    return (struct image_record *)(object + 1);
}

/* Records are numbered by their order, so none goes into the image before all earlier ones. */
static void publish(void)
{
    RTS_LOCKED;
    for (struct flow_object *object; (object = objects.unpublished); objects.unpublished = object->next) {
        const struct image_record *own = own_record(object);
        void *record = profiler_append(own, own->size, own->size);
        if (!record)
            return;
        __atomic_store_n(&object->record, record, __ATOMIC_RELEASE);
    }
}

void *flow_record(struct flow_object *object)
{
    if (unlikely(__atomic_load_n(&object->record, __ATOMIC_ACQUIRE) == own_record(object)))
        profiler_start();
    return __atomic_load_n(&object->record, __ATOMIC_ACQUIRE);
}

static void leave_parents_image(void)
{
    for (struct flow_object *object = objects.first; object; object = object->next)
        object->record = own_record(object);
    objects.unpublished = objects.first;
}

static void reset_figures(void)
{
    RTS_LOCKED;
    for (struct flow_object *object = objects.first; object; object = object->next) {
        struct image_flow_node *node = object->record;
        if (own_record(object)->kind == IMAGE_FLOW_GRAPH)
            ((struct image_flow_graph *)object->record)->waits = (struct flow_waits){0};
        if (own_record(object)->kind == IMAGE_FLOW_NODE) {
            node->bodies = (struct flow_occupancy){0};
            node->waits = (struct flow_waits){0};
        }
    }
}

/* Copies `initial`, whose own record has its kind and size. Under the lock. */
static void *make(const struct flow_object *initial, size_t size)
{
    if (objects.total == FLOW_MAX_RECORDS) {
        rts_warn("flow graphs have %d nodes, ports and edges, the limit; further ones are left out",
                 FLOW_MAX_RECORDS);
        objects.total++;
    }
    struct flow_object *object = objects.total < FLOW_MAX_RECORDS ? rts_allocate(size) : NULL;
    if (!object)
        return NULL;
    memcpy(object, initial, size);
    object->record = own_record(object);
    object->number = ++objects.made[own_record(object)->kind - IMAGE_FLOW_GRAPH];
    objects.total++;
    *(objects.last ? &objects.last->next : &objects.first) = object;
    objects.last = object;
    if (!objects.unpublished)
        objects.unpublished = object;
    publish();
    return object;
}

tarry_flow_graph *tarry_flow_graph_create(const char *name)
{
    static struct observer observer = {
        .started = publish, .forked = leave_parents_image, .reset = reset_figures};
    static bool is_observing;
    if (!__atomic_exchange_n(&is_observing, true, __ATOMIC_RELAXED))
        profiler_observe(&observer);
    if (!profiler_start())
        return NULL;
    tarry_flow_graph graph = {
        .own = {.record = {sizeof graph.own, IMAGE_FLOW_GRAPH}, .name = profiler_string_of(name)}};
    RTS_LOCKED;
    return make(&graph.object, sizeof graph);
}

void tarry_flow_graph_rename(tarry_flow_graph *graph, const char *name)
{
    image_string_id id = profiler_string_of(name);
    RTS_LOCKED;
    if (graph)
        SET_FIELD(graph, name, id);
}

tarry_flow_node *flow_node_create(tarry_flow_graph *graph, const char *type, const char *name,
                                  const void *const *callers, size_t caller_count)
{
    if (!graph || !profiler_start())
        return NULL;
    tarry_flow_node node = {.own = {.record = {sizeof node.own, IMAGE_FLOW_NODE},
                                    .graph = graph->object.number,
                                    .type = profiler_string_of(type ? type : "node"),
                                    .name = profiler_string_of(name)},
                            .graph = graph};
    for (size_t i = 0; i < caller_count && i < FLOW_CALLERS; i++) {
        node.own.callers[i] = (uintptr_t)callers[i];
        profiler_note_code((uintptr_t)callers[i] - 1);
    }
    RTS_LOCKED;
    node.place = ++graph->node_count;
    return make(&node.object, sizeof node);
}

tarry_flow_node *tarry_flow_node_create(tarry_flow_graph *graph, const char *type, const char *name,
                                        const void *code)
{
    const void *caller = code ? code : __builtin_return_address(0);
    return flow_node_create(graph, type, name, &caller, 1);
}

void tarry_flow_node_rename(tarry_flow_node *node, const char *name)
{
    image_string_id id = profiler_string_of(name);
    RTS_LOCKED;
    if (!node)
        return;
    SET_FIELD(node, name, id);
    __atomic_store_n(&node->body.timer, NULL, __ATOMIC_RELAXED);
}

void flow_node_retype(tarry_flow_node *node, const char *type)
{
    image_string_id id = profiler_string_of(type);
    RTS_LOCKED;
    SET_FIELD(node, type, id);
}

static tarry_flow_port *make_port(tarry_flow_node *node, const char *name, enum flow_direction direction,
                                  uint32_t inner)
{
    if (!node || !profiler_start())
        return NULL;
    tarry_flow_port port = {.own = {.record = {sizeof port.own, IMAGE_FLOW_PORT},
                                    .node = node->object.number,
                                    .direction = direction,
                                    .name = profiler_string_of(name),
                                    .inner = inner},
                            .node = node};
    RTS_LOCKED;
    return make(&port.object, sizeof port);
}

tarry_flow_port *tarry_flow_input(tarry_flow_node *node, const char *name)
{
    return make_port(node, name, FLOW_INPUT, 0);
}

tarry_flow_port *tarry_flow_output(tarry_flow_node *node, const char *name)
{
    return make_port(node, name, FLOW_OUTPUT, 0);
}

void tarry_flow_connect(tarry_flow_port *output, tarry_flow_port *input)
{
    if (!output || !input || !profiler_start())
        return;
    if (output->own.direction != FLOW_OUTPUT || input->own.direction != FLOW_INPUT) {
        rts_warn("a flow graph's edge must lead from an output to an input; this one is left out");
        return;
    }
    RTS_LOCKED;
    struct edge *edge = pair_map_get(&objects.edges, output->object.number, input->object.number);
    if (edge) {
        SET_FIELD(edge, made, edge->own.made + (edge->own.made < UINT32_MAX));
        return;
    }
    struct edge initial = {.own = {.record = {sizeof initial.own, IMAGE_FLOW_EDGE},
                                   .output = output->object.number,
                                   .input = input->object.number,
                                   .made = 1}};
    if ((edge = make(&initial.object, sizeof initial)))
        pair_map_put(&objects.edges, output->object.number, input->object.number, edge);
}

void tarry_flow_disconnect(tarry_flow_port *output, tarry_flow_port *input)
{
    if (!output || !input)
        return;
    RTS_LOCKED;
    struct edge *edge = pair_map_get(&objects.edges, output->object.number, input->object.number);
    if (edge && edge->own.removed < edge->own.made)
        SET_FIELD(edge, removed, edge->own.removed + 1);
}

void tarry_flow_compose(tarry_flow_node *composite, tarry_flow_node *member)
{
    if (!composite || !member)
        return;
    RTS_LOCKED;
    uint32_t depth = 0, height = member->height;
    const tarry_flow_node *holder = composite;
    for (; holder && holder != member; holder = holder->composite)
        depth++;
    if (holder || composite->graph != member->graph || depth + height > FLOW_MAX_NESTING) {
        rts_warn("a composite node cannot hold itself, a node of another graph, or over %d levels",
                 FLOW_MAX_NESTING);
        return;
    }
    member->composite = composite;
    SET_FIELD(member, composite, composite->object.number);
    for (; composite && composite->height < ++height; composite = composite->composite)
        composite->height = height;
}

tarry_flow_port *tarry_flow_alias(tarry_flow_node *composite, tarry_flow_port *inner, const char *name)
{
    if (!composite || !inner)
        return NULL;
    if (!inner->node->composite || inner->node->graph != composite->graph)
        tarry_flow_compose(composite, inner->node);
    if (inner->node->graph != composite->graph)
        return NULL;
    return make_port(composite, name, inner->own.direction, inner->object.number);
}
