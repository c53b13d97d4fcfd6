#include "profiler/process/pulse.h"

#include "profiler/process/lifecycle.h"
#include "profiler/process/metadata.h"
#include "profiler/text/dump.h"
#include "rts/arena.h"
#include "rts/background.h"
#include "rts/files.h"
#include "rts/identity.h"

#include <time.h>

static long snapshot_seconds(void)
{
    long interval = rts_settings.snapshot_interval < 1      ? 1
                    : rts_settings.snapshot_interval > 3600 ? 3600
                                                            : rts_settings.snapshot_interval;
    long crowd = 1 + rts_identity.world_size / 1000;
    return interval * (crowd < 60 ? crowd : 60);
}

void pulse_note_interval(void)
{
    arena_header()->beat_interval_ms = 1000 * (1 + (arena_is_mapped() ? 0 : (uint32_t)snapshot_seconds()));
}

static bool has_ending(void)
{
    RTS_LOCKED;
    return arena_header()->ending != IMAGE_RUNNING;
}

void pulse_update_header(void)
{
    uint64_t peak = rts_process_status().peak_memory_kib;
    struct timespec cpu;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &cpu);
    RTS_LOCKED;
    arena_header()->cpu_microseconds = (uint64_t)cpu.tv_sec * 1000000 + (uint64_t)cpu.tv_nsec / 1000;
    arena_header()->peak_memory_kib = peak ? peak : arena_header()->peak_memory_kib;
    pulse_note_interval();
    arena_beat();
}

void pulse_publish(void)
{
    pulse_update_header();
    if (arena_is_mapped())
        return;
    if (rts_lacks_descriptors())
        rts_heartbeat_delegate(REQUEST_SNAPSHOT); /* it has its own */
    else
        arena_save(false);
}

/* On the heartbeat thread. Ranks take their snapshots at different moments, to spare the server. */
static void beat(unsigned requests)
{
    static int64_t last_second, next_snapshot, next_placement;
    bool has_ended = has_ending();
    if (requests & REQUEST_SNAPSHOT)
        pulse_publish();
    if (has_ended && !(requests & REQUEST_DUMP))
        return;
    int64_t now = (int64_t)rts_monotonic_ns(), age = rts_age_ns();
    if (requests & REQUEST_BEAT || (now - last_second > SECOND_NS * 9 / 10 && age > SECOND_NS / 2)) {
        last_second = now;
        FOR_EACH_OBSERVER(beat);
    }
    if (now >= next_placement) {
        next_placement = now + age;
        metadata_note_placement(TOPOLOGY_IF_KNOWN);
    }
    pulse_update_header();
    if (!arena_is_mapped() && now >= next_snapshot) {
        if (next_snapshot)
            arena_save(false);
        next_snapshot = now +
                        snapshot_seconds() * SECOND_NS / 1000 * (int64_t)(500 + rts_ticks() / 64 % 400) -
                        SECOND_NS / 2;
    }
    if (requests & REQUEST_DUMP) {
        if (!has_ended)
            dump_text("dump", false);
        tarry_dump(NULL);
    }
}

void profiler_beat_soon(void)
{
    rts_heartbeat_request(REQUEST_BEAT);
}

void pulse_start(void)
{
    rts_heartbeat_start(beat);
}
