/* The entry points for timers, by handle and by name. */
#include "profiler/timing.h"

#include "profiler/calls.h"
#include "profiler/strings.h"

void tarry_timer_enter(tarry_timer *timer)
{
    profiler_enter(timer);
}

void tarry_timer_exit(tarry_timer *timer)
{
    profiler_exit(timer);
}

void profiler_mark(tarry_timer *timer)
{
    struct call call = profiler_enter(timer);
    if (!call.node)
        return;
    struct image_frame *top = profiler_hold();
    if (likely(top->timer == profiler_timer_id(timer)))
        timing_close(top--, call.start);
    else
        top = calls_pop(profiler_self.thread, top, call.start);
    profiler_release(top);
}

HOT_INLINE struct timer *timer_named(struct name *name)
{
    static const struct timer_spec spec = {.group_name = "TAU_USER", .groups = TARRY_GROUP_USER};
    struct timer *timer = likely(name) ? __atomic_load_n(&name->timer, __ATOMIC_ACQUIRE) : NULL;
    return likely(timer) ? timer : timer_find_named(name, &spec);
}

void tarry_start_n(const char *text, size_t length)
{
    struct name *name = name_of_n(text, length);
    if (profiler_may_start(&timer_named(name)->handle))
        timing_enter(name->timer_id);
}

void tarry_start(const char *name)
{
    tarry_start_n(name, name ? strlen(name) : 0);
}

/* A stop nearly always names the innermost timer, which needs no look-up. */
HOT_INLINE struct timer *innermost(void)
{
    uint32_t id = profiler_self.top->timer & KEY_TIMER_MASK;
    return likely(id != KEY_TIMER_MASK) ? timer_numbered(id) : NULL;
}

void tarry_stop_n(const char *name, size_t length)
{
    struct timer *timer = innermost();
    if (likely(name && timer && timer->full_name->length == length &&
               same_bytes(timer->full_name->text, name, length)))
        profiler_exit(&timer->handle);
    else
        tarry_timer_stop(&timer_named(name_of_n(name, length))->handle);
}

void tarry_stop(const char *name)
{
    name = name ? name : "(null)";
    struct timer *timer = innermost();
    if (likely(timer && strcmp(timer->full_name->text, name) == 0))
        profiler_exit(&timer->handle);
    else
        tarry_stop_n(name, strlen(name));
}
