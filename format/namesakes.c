#include "format/namesakes.h"

#include "format/checksum.h"

#include <stdio.h>
#include <string.h>

enum { PLACE_OVERHEAD = 32 };

struct slot {
    struct profile_string name;
    const char *file; /* of the first timer with the name */
    bool is_shared;
};

static bool is_placed_function(const struct profile_timer *timer)
{
    return timer->flags & TIMER_FUNCTION && *timer->file;
}

static struct slot *slot_of(struct slot *slots, size_t capacity, struct profile_string name)
{
    for (uint64_t i = XXH3_64bits(name.text, name.length);; i++) {
        struct slot *slot = &slots[i % capacity];
        if (!slot->file ||
            (slot->name.length == name.length && memcmp(slot->name.text, name.text, name.length) == 0))
            return slot;
    }
}

/* A header's path is spelled as each file that includes it has it. */
static bool is_same_file(const char *a, const char *b)
{
    const char *suffix = strrchr(a, '.');
    return suffix && suffix[1] == 'h' ? strcmp(basename(a), basename(b)) == 0 : strcmp(a, b) == 0;
}

static bool add_place(struct profile *profile, struct profile_timer *timer)
{
    size_t size = timer->name.length + strlen(timer->file) + PLACE_OVERHEAD;
    char *name = profile_allocate(profile, size, 1);
    if (name)
        timer->name =
            (struct profile_string){name, (size_t)snprintf(name, size, "%s [{%s} {%u,0}]", timer->name.text,
                                                           timer->file, timer->line)};
    return name;
}

bool namesakes_tell_apart(struct profile *profile)
{
    struct profile_timer *end = profile->timers + profile->timer_count;
    size_t count = 0;
    for (const struct profile_timer *timer = profile->timers; timer < end; timer++)
        count += is_placed_function(timer);
    if (count < 2)
        return true;
    struct slot *slots = profile_allocate(profile, 2 * count, sizeof *slots);
    if (!slots)
        return false;
    bool has_namesakes = false;
    for (const struct profile_timer *timer = profile->timers; timer < end; timer++) {
        struct slot *slot = is_placed_function(timer) ? slot_of(slots, 2 * count, timer->name) : NULL;
        if (slot && !slot->file)
            *slot = (struct slot){timer->name, timer->file, false};
        else if (slot && !is_same_file(slot->file, timer->file))
            has_namesakes = slot->is_shared = true;
    }
    for (struct profile_timer *timer = profile->timers; has_namesakes && timer < end; timer++)
        if (is_placed_function(timer) && slot_of(slots, 2 * count, timer->name)->is_shared &&
            !add_place(profile, timer))
            return false;
    return true;
}
