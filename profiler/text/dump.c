#include "profiler/text/dump.h"

#include "base/draft.h"
#include "base/pool.h"
#include "format/tau/table.h"
#include "format/tau/xml.h"
#include "profiler/calls.h"
#include "profiler/code.h"
#include "profiler/text/leftovers.h"
#include "rts/arena.h"
#include "rts/identity.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* One dump at a time, so that an older one never replaces a newer. */
static pthread_mutex_t mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static bool is_closed, text_is_merged;

void profiler_text_is_merged(void)
{
    text_is_merged = true;
}

/* Returns the size of a copy that holds all there is to say by now. */
static size_t prepare_copy(void)
{
    calls_settle_counters();
    code_name_timers();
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

static void write_text(const char *prefix, bool clear_leftovers)
{
    RTS_OWN_WORK;
    struct profile profile = {0};
    int error = profiler_snapshot(&profile) ? 0 : ENOMEM;
    if (!error && clear_leftovers)
        leftovers_move_aside(&profile);
    arena_complain(error ? error : tau_write_profile(rts_folder(), prefix, &profile));
    profile_free(&profile);
}

static void write_merged(void)
{
    RTS_OWN_WORK;
    char path[PATH_MAX];
    struct profile profile = {0};
    snprintf(path, sizeof path, "%s/" TAU_XML_NAME, rts_folder());
    struct draft draft;
    int error = profiler_snapshot(&profile) ? draft_begin(&draft, path) : ENOMEM;
    if (!error) {
        struct tau_xml *xml = tau_xml_begin(draft.stream);
        tau_xml_add(xml, &profile);
        error = draft_finish(&draft, tau_xml_end(xml));
    }
    arena_complain(error);
    profile_free(&profile);
}

static void write_usual_text(void)
{
    if (text_is_merged || rts_settings.profile_format == TEXT_NONE)
        return;
    /* Processes that could not gather would overwrite each other's file. */
    bool is_alone = rts_identity.world_size <= 1 && rts_identity.rank == 0 && rts_identity.context == 0;
    if (rts_settings.profile_format == TEXT_MERGED && is_alone)
        write_merged();
    else
        write_text("profile", true);
}

void dump_text(const char *prefix, bool last)
{
    RTS_OWN_WORK;
    pthread_mutex_lock(&mutex);
    if (rts_settings.profile && !is_closed && prefix)
        write_text(prefix, false);
    else if (rts_settings.profile && !is_closed)
        write_usual_text();
    is_closed |= last;
    pthread_mutex_unlock(&mutex);
}

void dump_forked(void)
{
    mutex = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    is_closed = text_is_merged = false;
}

void tarry_dump(const char *prefix)
{
    if (!profiler_start())
        return;
    dump_text(prefix, false);
    if (!arena_is_mapped())
        arena_save(false);
}
