#include "adapters/itt/collector.h"

#include <stdio.h>

enum { MOST_PENDING = 1024 };

struct relation {
    uint64_t keys[2];
    tarry_timer *timers[2];
    enum itt_relation kind; /* ITT_UNRELATED in a free place */
};

/* Relations that wait for a task to begin. Under the runtime's lock. */
static struct relation pending[MOST_PENDING];
static size_t next_place, pending_count;

static const char *name_of(const tarry_timer *timer)
{
    return timer ? tarry_timer_describe(timer).full_name : "(unknown task)";
}

static void count(const struct relation *relation)
{
    static const char *const verbs[] = {
        [ITT_DEPENDENT_ON] = "depends on",    [ITT_SIBLING_OF] = "is a sibling of",
        [ITT_PARENT_OF] = "is the parent of", [ITT_CONTINUATION_OF] = "continues",
        [ITT_CHILD_OF] = "is a child of",     [ITT_CONTINUED_BY] = "is continued by",
        [ITT_PREDECESSOR_TO] = "precedes"};
    static struct pair_map events;
    uint64_t head = (uintptr_t)relation->timers[0] | relation->kind, tail = (uintptr_t)relation->timers[1];
    tarry_event *const *event = pair_map_get(&events, head, tail);
    if (!event) {
        RTS_KEEP_ERRNO;
        char name[2048];
        snprintf(name, sizeof name, "Relation: %.1000s %s %.1000s", name_of(relation->timers[0]),
                 verbs[relation->kind], name_of(relation->timers[1]));
        tarry_event *found = tarry_event_find(name);
        event = pair_map_keep(&events, head, tail, &found, sizeof found);
    }
    if (event)
        tarry_event_add(*event, 1);
}

static void settle(struct relation *relation)
{
    if (!relation->kind)
        return;
    count(relation);
    relation->kind = ITT_UNRELATED;
    __atomic_store_n(&pending_count, pending_count - 1, __ATOMIC_RELAXED);
}

void relations_add(itt_id head, tarry_timer *head_timer, enum itt_relation kind, itt_id tail,
                   tarry_timer *tail_timer)
{
    struct relation relation = {{recent_key(head), recent_key(tail)}, {head_timer, tail_timer}, kind};
    if (kind < ITT_DEPENDENT_ON || kind > ITT_PREDECESSOR_TO)
        return;
    if (head_timer && tail_timer) {
        count(&relation);
        return;
    }
    if (!head_timer)
        recent_release(recent_hold(IDS_AWAITED, head, (struct known_id){0}));
    if (!tail_timer)
        recent_release(recent_hold(IDS_AWAITED, tail, (struct known_id){0}));
    RTS_LOCKED;
    struct relation *place = &pending[next_place++ % MOST_PENDING];
    settle(place);
    *place = relation;
    __atomic_store_n(&pending_count, pending_count + 1, __ATOMIC_RELAXED);
}

void relations_task_began(itt_id id, tarry_timer *timer)
{
    if (likely(!__atomic_load_n(&pending_count, __ATOMIC_RELAXED)) || !recent_find(IDS_AWAITED, id).key)
        return;
    uint64_t key = recent_key(id);
    RTS_LOCKED;
    for (struct relation *relation = pending; relation < pending + MOST_PENDING; relation++) {
        for (size_t end = 0; end < 2; end++)
            if (relation->keys[end] == key && !relation->timers[end])
                relation->timers[end] = timer;
        if (relation->timers[0] && relation->timers[1])
            settle(relation);
    }
}

void relations_flush(void)
{
    RTS_LOCKED;
    for (size_t i = 0; pending_count && i < MOST_PENDING; i++)
        settle(&pending[i]);
}
