/* RtsLayer::DumpEDF: the names known so far, in TAU's format. */
#include "format/tau/edf.h"
#include "base/draft.h"
#include "profiler/trace/trace.h"
#include "rts/identity.h"
#include "rts/syscall.h"

#include <limits.h>
#include <stdlib.h>

static bool write_definitions(FILE *out, struct profile *profile)
{
    bool *is_event = profile_allocate(profile, profile->string_count, sizeof *is_event);
    if (!is_event)
        return false;
    size_t count = profile->timer_count - 1;
    for (uint32_t t = 0; t < profile->thread_count; t++)
        for (uint32_t s = 0; s < profile->threads[t].stat_count; s++) {
            struct image_key key = profile->threads[t].stats[s].key;
            if (IMAGE_KIND_OF(key) == STAT_EVENT && key.subject < profile->string_count) {
                count += !is_event[key.subject];
                is_event[key.subject] = true;
            }
        }
    tau_edf_head(out, count);
    uint32_t index = 1;
    for (; index < profile->timer_count; index++)
        tau_edf_timer(out, index, profile->timers[index].group, profile->timers[index].name.text);
    for (uint32_t id = 0; id < profile->string_count; id++)
        if (is_event[id])
            tau_edf_value(out, index++, profile_text(profile, id), false);
    tau_edf_tail(out);
    return true;
}

static bool store(const char *text, size_t size)
{
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%s/events.%d.edf", rts_trace_folder(), tarry_node() < 0 ? 0 : tarry_node());
    int error = draft_write_file(path, text, size);
    if (error)
        rts_warn("cannot write %s: %s", path, strerror(error));
    return !error;
}

bool trace_write_edf(void)
{
    RTS_OWN_WORK;
    struct profile profile = {0};
    char *text = NULL;
    size_t size = 0;
    FILE *out = !rts_is_confined() && profiler_snapshot(&profile) ? open_memstream(&text, &size) : NULL;
    bool is_whole = out && write_definitions(out, &profile);
    if (out && fclose(out) != 0)
        is_whole = false;
    bool stored = is_whole && store(text, size);
    free(text);
    profile_free(&profile);
    return stored;
}
