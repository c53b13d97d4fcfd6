// soak PLUGIN SEED: mixes, as the seed says, what programs do that is hard on a profiler.
// It prints "steps COUNT DIGEST" before it ends, and again after each exec.
#include "soak.h"

#include <inttypes.h>
#include <sys/resource.h>

enum { STEPS = 48, MOST_LANES = 4 };

char *program_path, *plugin_path;
bool has_one_lane;

static Activity *const activities[] = {
    compute,      allocate,    load_plugin,     throw_and_catch, switch_coroutines,  use_files,
    nap,          fork_child,  terminate_child, short_threads,   small_thread,       cancelled_thread,
    raise_signal, vfork_child, spawn_child,     jump_from_fault, jump_at_any_moment, overflow_stack};

// A run that does few kinds of things does each often enough to meet the others half done.
static Activity *favourites[6];
static unsigned lane_count;

uint64_t any_activity(Dice &dice)
{
    return favourites[dice.below(sizeof favourites / sizeof *favourites)](dice);
}

static void *run_lane(void *seed)
{
    TIMED("lane");
    Dice dice = {(uint64_t)seed};
    uint64_t digest = 0;
    for (unsigned step = 0; step < STEPS / lane_count; step++) {
        TIMED("step");
        digest = mix(digest, any_activity(dice));
        digest = mix(digest, signal_state());
    }
    return (void *)digest;
}

static uint64_t run_lanes(Dice &dice)
{
    pthread_t others[MOST_LANES];
    unsigned count = lane_count - 1;
    for (unsigned i = 0; i < count; i++)
        others[i] = start_thread(run_lane, (void *)dice.next());
    uint64_t digest = (uint64_t)run_lane((void *)dice.next());
    for (unsigned i = 0; i < count; i++)
        digest = mix(digest, join_thread(others[i]));
    return digest;
}

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    program_path = argv[0];
    plugin_path = argv[1];
    Dice dice = {mix(strtoull(argv[2], nullptr, 10), 0x5eed)};
    if (strcmp(argv[1], "child") == 0)
        return work_as_child(dice);

    const rlimit no_core = {0, 0};
    setrlimit(RLIMIT_CORE, &no_core);
    for (Activity *&favourite : favourites)
        favourite = activities[dice.below(sizeof activities / sizeof *activities)];
    lane_count = 1 + dice.below(MOST_LANES);
    has_one_lane = lane_count == 1;
    install_handlers(dice);
    set_alarms(dice.below(2) ? 300 + dice.below(2000) : 0);
    printf("steps %d %016" PRIx64 "\n", STEPS, run_lanes(dice));
    fflush(stdout);
    return end_somehow(dice);
}
