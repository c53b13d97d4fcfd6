/* User events. An event is nothing but its name. */
#include "profiler/strings.h"
#include "profiler/tally.h"
#include "profiler/timing.h"
#include "profiler/trace/trace.h"

tarry_event *tarry_event_find_n(const char *text, size_t length)
{
    static struct name no_name;
    struct name *name = name_of_n(text, length);
    return (tarry_event *)(name ? name : &no_name);
}

tarry_event *tarry_event_find(const char *text)
{
    return tarry_event_find_n(text, text ? strlen(text) : 0);
}

static __attribute__((noinline)) void add_slowly(const struct name *name, uint32_t node, double value)
{
    /* One such value would spoil the figures of all the others. */
    if (!__builtin_isfinite(value)) {
        profiler_start();
        rts_warn("the event \"%.200s\" leaves out values that are infinite or not a number",
                 name->id ? name->text : "");
        return;
    }
    if (!name->id)
        return;
    struct floating_state floating = floating_hold();
    profiler_stat_add(profiler_stat(STAT_EVENT, node, name->id), value);
    floating_restore(floating);
    struct image_frame *top = profiler_hold();
    struct thread *thread = profiler_self.thread;
    if (thread && thread->trace && top != BUSY_FRAME && !thread->on_side_stack)
        trace_event(thread, name->id, value);
    profiler_release(top);
}

/* Whether sums of squares of such values can neither overflow nor underflow. */
HOT_INLINE bool is_moderate(double value)
{
    enum { EXPONENT_BIAS = 1023, REACH = 400 };
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits <<= 1;
    return (bits >> 53) - (EXPONENT_BIAS - REACH) < 2 * REACH || !bits;
}

HOT_INLINE void add(const struct name *name, uint32_t node, double value)
{
    struct image_key *key = tally_find(STAT_EVENT, node, name->id);
    if (likely(key && is_moderate(value) && is_moderate(((struct image_stat *)key)->origin) &&
               !trace_is_on()))
        profiler_stat_add((struct image_stat *)key, value);
    else
        add_slowly(name, node, value);
}

void tarry_event_add(tarry_event *event, double value)
{
    if (likely(event))
        add((struct name *)event, NODE_NONE, value);
}

void tarry_event_add_here(tarry_event *event, double value)
{
    if (likely(event))
        add((struct name *)event, profiler_current_node(), value);
}
