#include "profiler/text/dump.h"

#include "base/pool.h"
#include "format/tau/output.h"
#include "format/tau/table.h"
#include "profiler/calls.h"
#include "profiler/code.h"
#include "profiler/process/lifecycle.h"
#include "profiler/process/saving.h"
#include "rts/arena.h"
#include "rts/identity.h"
#include "rts/spool/spool.h"
#include "rts/syscall.h"

#include <stdlib.h>

/* One dump at a time, so that an older one never replaces a newer. */
static pthread_mutex_t mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static bool is_closed;

static void settle(void)
{
    calls_settle_counters();
    FOR_EACH_OBSERVER(settling);
}

void dump_prepare(void)
{
    settle();
    code_name_timers();
}

static size_t prepare_copy(void)
{
    dump_prepare();
    return arena_size();
}

void *profiler_copy_image(size_t *size)
{
    RTS_OWN_WORK;
    void *copy = profiler_start() ? malloc(*size = prepare_copy()) : NULL;
    if (copy)
        arena_copy(copy, *size);
    return copy;
}

bool profiler_snapshot(struct profile *profile)
{
    RTS_OWN_WORK;
    profile_free(profile);
    size_t size = profiler_start() ? prepare_copy() : 0;
    struct profile owner = {0};
    void *copy = size ? profile_allocate(&owner, size, 1) : NULL;
    if (!copy)
        return false;
    arena_copy(copy, size);
    bool decoded = profile_decode(profile, copy, size) == NULL;
    pool_absorb(&profile->pool, owner.pool);
    return decoded;
}

void dump_write(uint32_t wishes, const char *prefix)
{
    RTS_OWN_WORK;
    struct profile profile = {0};
    pthread_mutex_lock(&mutex);
    saving_complain(!profiler_snapshot(&profile) ? ENOMEM
                    : prefix                     ? tau_write_profile(rts_folder(), prefix, &profile)
                                                 : tau_write_wished(rts_folder(), &profile, wishes));
    pthread_mutex_unlock(&mutex);
    profile_free(&profile);
}

void dump_close(void)
{
    __atomic_store_n(&is_closed, true, __ATOMIC_RELAXED);
}

void dump_forked(void)
{
    mutex = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    is_closed = false;
}

void tarry_dump(const char *prefix)
{
    if (!profiler_start() || !rts_settings.profile || __atomic_load_n(&is_closed, __ATOMIC_RELAXED))
        return;
    settle();
    bool is_taus_dump = prefix && strcmp(prefix, "dump") == 0;
    saving_save(WISH_SAVE | (!prefix ? saving_usual_text() : is_taus_dump ? WISH_DUMP : 0));
    if (prefix && !is_taus_dump && !rts_is_confined())
        dump_write(0, prefix);
}
