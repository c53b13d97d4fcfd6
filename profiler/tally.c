#include "profiler/tally.h"

#include "profiler/strings.h"

static uint64_t hash_of(const void *item)
{
    const struct image_key *key = item;
    return tally_hash(key->kind, key->node, key->subject);
}

static struct image_key *add(struct thread *thread, uint32_t kind, uint32_t node, uint64_t subject)
{
    RTS_LOCKED;
    struct image_key *key = tally_find(kind, node, subject);
    if (key)
        return key;
    if (!lookup_make_room(&profiler_self.tallies, hash_of, LOOKUP_OWN))
        return profiler_out_of_memory();
    key = (kind & 0xffff) >= STAT_EVENT
              ? thread_take_item(thread, &thread->stat_supply, IMAGE_STATS, sizeof(struct image_stat))
              : thread_take_item(thread, &thread->tally_supply, IMAGE_TALLIES, sizeof(struct image_tally));
    if (!key)
        return NULL;
    key->node = node;
    key->subject = subject;
    __atomic_store_n(&key->kind, kind, __ATOMIC_RELEASE);
    lookup_add(&profiler_self.tallies, key, hash_of(key));
    return key;
}

struct image_key *profiler_add_figure(uint32_t kind, uint32_t node, uint64_t subject)
{
    static union {
        struct image_tally tally;
        struct image_stat stat;
    } unread;
    struct thread *thread = profiler_thread();
    struct image_key *key = thread ? add(thread, kind, node, subject) : NULL;
    return key ? key : &unread.stat.key;
}
