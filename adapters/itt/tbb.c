/* oneTBB's flow graphs. An id is an address and a number that tells graphs, nodes, inputs, outputs
 * and bodies apart; those numbers differ between versions, so only their equality is used.
 * Nothing is ever said to be destroyed: an id means what it was last declared as. */
#include "adapters/flow/flow.h"
#include "adapters/itt/collector.h"
#include "base/text.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <string.h>

enum { LARGEST_NODE = 8192 };

static struct pair_map graphs, nodes, ports, bodies;

/* A node's constructors declare it one after another, base class first. */
static __thread tarry_flow_node *under_construction;

bool tbb_is_flow_domain(itt_domain *domain)
{
    enum { UNSEEN, FLOW, OTHER };
    int mark = __atomic_load_n(&domain->mark, __ATOMIC_RELAXED);
    if (unlikely(mark == UNSEEN)) {
        mark = domain->name && strcmp(domain->name, "tbb.flow") == 0 ? FLOW : OTHER;
        __atomic_store_n(&domain->mark, mark, __ATOMIC_RELAXED);
    }
    return mark == FLOW;
}

/* Takes the place of an object that could not be made, lest an older one at its address be used. */
static char unrecorded;

static void *find(const struct pair_map *map, itt_id id)
{
    void *object = pair_map_get(map, id.address, id.extra);
    return object == &unrecorded ? NULL : object;
}

static void remember(struct pair_map *map, itt_id id, void *object)
{
    if (!object && !find(map, id))
        return;
    RTS_LOCKED;
    pair_map_put(map, id.address, id.extra, object ? object : &unrecorded);
}

static bool is_in_runtime(const void *code)
{
    static struct pair_map answers; /* dladdr searches a whole symbol table */
    const bool *known = pair_map_get(&answers, (uintptr_t)code, 0);
    if (known)
        return *known;
    Dl_info place;
    const char *file = dladdr(code, &place) && place.dli_fname ? basename(place.dli_fname) : "";
    bool answer = starts_with(file, "libtbb") || starts_with(file, "libtarry");
    pair_map_keep(&answers, (uintptr_t)code, 0, &answer, sizeof answer);
    return answer;
}

/* Only oneTBB's preview builds say where a node was made, so the stack has to. */
static tarry_flow_node *make_node(tarry_flow_graph *graph, const char *type)
{
    RTS_KEEP_ERRNO;
    void *callers[FLOW_CALLERS + 8];
    int count = backtrace(callers, COUNT_OF(callers)), first = 0;
    while (first < count && is_in_runtime(callers[first]))
        first++;
    return flow_node_create(graph, type, NULL, (const void *const *)callers + first, (size_t)(count - first));
}

static void declare_node(itt_id id, tarry_flow_graph *graph, const char *type)
{
    tarry_flow_node *known = find(&nodes, id);
    if (known && known == under_construction && known->graph == graph &&
        strcmp(profiler_text(known->own.type), type) != 0) {
        flow_node_retype(known, type);
        return;
    }
    under_construction = graph ? make_node(graph, type) : NULL;
    remember(&nodes, id, under_construction);
}

static void declare_port(itt_id id, tarry_flow_node *node, const char *type)
{
    tarry_flow_port *known = find(&ports, id);
    const char *number = strrchr(type, '_') + 1; /* as in "input_port_2"; they come in no order */
    if (node && known && known->node == node)
        return;
    if (node && known && strcmp(profiler_text(node->own.type), "composite_node") == 0)
        tarry_flow_alias(node, known, number); /* the id stays the member's */
    else
        remember(&ports, id,
                 type[0] == 'i' ? tarry_flow_input(node, number) : tarry_flow_output(node, number));
}

void tbb_declare(itt_id id, itt_id parent, const char *type)
{
    if (strcmp(type, "graph") == 0)
        remember(&graphs, id, tarry_flow_graph_create(NULL));
    else if (starts_with(type, "input_port") || starts_with(type, "output_port"))
        declare_port(id, find(&nodes, parent), type);
    else
        declare_node(id, find(&graphs, parent), type);
}

void tbb_rename(itt_id id, const char *name)
{
    under_construction = NULL;
    tarry_flow_graph_rename(find(&graphs, id), name);
    tarry_flow_node_rename(find(&nodes, id), name);
}

/* A member is given by the address of its object, and a node's id lies somewhere inside that. */
static void compose(tarry_flow_node *composite, itt_id member)
{
    for (size_t offset = 0; composite && offset < LARGEST_NODE; offset += sizeof(void *)) {
        tarry_flow_node *node = find(&nodes, (itt_id){member.address + offset, member.extra, 0});
        if (node && node != composite && node->graph == composite->graph) {
            tarry_flow_compose(composite, node);
            return;
        }
    }
}

void tbb_relate(itt_id head, enum itt_relation relation, itt_id tail)
{
    bool are_alike = head.extra == tail.extra;
    if (relation == ITT_CHILD_OF && !are_alike) {
        remember(&bodies, head, find(&nodes, tail));
        return;
    }
    under_construction = NULL;
    if (relation == ITT_PREDECESSOR_TO)
        tarry_flow_connect(find(&ports, head), find(&ports, tail));
    else if (relation == ITT_SIBLING_OF)
        tarry_flow_disconnect(find(&ports, head), find(&ports, tail));
    else if (relation == ITT_CHILD_OF)
        compose(find(&nodes, tail), head);
    else if (relation == ITT_PARENT_OF && are_alike)
        compose(find(&nodes, head), tail);
}

bool tbb_begin(itt_id id)
{
    tarry_flow_node *node = find(&bodies, id);
    tarry_flow_port *port = node ? NULL : find(&ports, id);
    tarry_flow_body_begin(node);
    tarry_flow_put_begin(port);
    return node || (port && port->put);
}

void tbb_reserve(itt_id id)
{
    tarry_flow_graph_reserve(find(&graphs, id));
    tarry_flow_node_reserve(find(&nodes, id));
}

void tbb_release(itt_id id)
{
    tarry_flow_graph_release(find(&graphs, id));
    tarry_flow_node_release(find(&nodes, id));
}
