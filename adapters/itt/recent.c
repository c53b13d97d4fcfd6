/* Fixed tables that all threads use without a lock. An entry is written only by the thread that
 * holds it, and its key is 0 meanwhile. */
#include "adapters/itt/collector.h"

enum { WAYS = 16 };

/* Spans and frames must last to their ends; the others may be forgotten. */
static const size_t table_sizes[ID_TABLES] = {[IDS_OF_TASKS] = 1 << 12,
                                              [IDS_OF_GROUPS] = 1 << 12,
                                              [IDS_AWAITED] = 1 << 12,
                                              [IDS_OF_SPANS] = 1 << 16,
                                              [IDS_OF_FRAMES] = 1 << 12};
static struct known_id *tables[ID_TABLES];

#define LOAD(field) __atomic_load_n(&(field), __ATOMIC_ACQUIRE)
#define STORE(field, value) __atomic_store_n(&(field), value, __ATOMIC_RELEASE)

uint64_t recent_key(itt_id id)
{
    return pair_hash(pair_hash(pair_hash(id.address, 0), id.extra), id.third) | 1;
}

/* NULL until the table has had an entry. */
static struct known_id *ways_of(enum id_table table, uint64_t key)
{
    struct known_id *entries = LOAD(tables[table]);
    return entries ? &entries[key >> 1 & (table_sizes[table] - 1)] : NULL;
}

static struct known_id *make_table(enum id_table table, uint64_t key)
{
    RTS_LOCKED;
    if (!tables[table])
        STORE(tables[table], rts_allocate((table_sizes[table] + WAYS) * sizeof **tables));
    return ways_of(table, key);
}

static bool take_hold(struct known_id *entry)
{
    return !LOAD(entry->is_held) && !__atomic_exchange_n(&entry->is_held, true, __ATOMIC_ACQUIRE);
}

/* A place with nothing worth keeping, if one is near; else any that is not held. */
static struct known_id *find_room(struct known_id *ways, uint64_t key)
{
    enum { NEAR = 3 };
    for (size_t i = 0; i < NEAR; i++) {
        uint64_t present = LOAD(ways[i].key);
        if ((!present || present == key) && take_hold(&ways[i]))
            return &ways[i];
    }
    for (size_t i = 0; i < WAYS; i++)
        if (take_hold(&ways[i]))
            return &ways[i];
    return NULL;
}

struct known_id *recent_hold(enum id_table table, itt_id id, struct known_id facts)
{
    uint64_t key = recent_key(id);
    struct known_id *ways = ways_of(table, key);
    struct known_id *entry = ways || (ways = make_table(table, key)) ? find_room(ways, key) : NULL;
    if (!entry)
        return NULL;
    STORE(entry->key, 0);
    STORE(entry->timer, facts.timer);
    STORE(entry->path, facts.path);
    STORE(entry->thread, facts.thread);
    STORE(entry->number, facts.number);
    STORE(entry->site, facts.site);
    STORE(entry->key, key);
    return entry;
}

void recent_release(struct known_id *entry)
{
    if (entry)
        STORE(entry->is_held, false);
}

static struct known_id copy(struct known_id *entry)
{
    return (struct known_id){.timer = LOAD(entry->timer),
                             .path = LOAD(entry->path),
                             .thread = LOAD(entry->thread),
                             .number = LOAD(entry->number),
                             .site = LOAD(entry->site),
                             .is_held = LOAD(entry->is_held),
                             .key = LOAD(entry->key)};
}

struct known_id recent_find(enum id_table table, itt_id id)
{
    uint64_t key = recent_key(id);
    struct known_id *ways = ways_of(table, key), found = {0};
    for (size_t i = 0; ways && i < WAYS && !found.is_held; i++) {
        if (LOAD(ways[i].key) != key)
            continue;
        struct known_id seen = copy(&ways[i]);
        if (LOAD(ways[i].key) == key && seen.key == key && (!found.key || seen.is_held))
            found = seen;
    }
    return found;
}

struct known_id recent_take(enum id_table table, itt_id id)
{
    uint64_t key = recent_key(id);
    struct known_id *ways = ways_of(table, key);
    for (size_t i = 0; ways && i < WAYS; i++) {
        uint64_t expected = key;
        if (LOAD(ways[i].key) != key || !__atomic_compare_exchange_n(&ways[i].key, &expected, 0, false,
                                                                     __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
            continue;
        struct known_id taken = copy(&ways[i]);
        taken.key = key;
        recent_release(&ways[i]);
        return taken;
    }
    return (struct known_id){0};
}
