/* Each thread's open regions. They are kept here, not in the program's frames, so that a longjmp
 * leaves no pointer dangling. */
#include "adapters/regions/region.h"
#include "profiler/tally.h"
#include "profiler/timing.h"

#include <string.h>

enum { FIRST_CAPACITY = 32 };

/* Item 0 stands for "no region", and its `data` is the array that this one outgrew: code that a
 * signal interrupted may still be using that. Regions beyond the capacity, for which memory ran
 * out, count only in the depth. */
static RTS_THREAD_LOCAL struct {
    struct open_region *regions;
    uint32_t depth, capacity;
} stack;

static struct open_region *region_at(uint32_t depth)
{
    return depth && depth < stack.capacity ? &stack.regions[depth] : NULL;
}

struct open_region *region_innermost(void)
{
    return region_at(stack.depth);
}

static void grow(void)
{
    uint32_t capacity = stack.capacity ? 2 * stack.capacity : FIRST_CAPACITY;
    RTS_LOCKED;
    struct open_region *regions = rts_allocate(capacity * sizeof *regions);
    if (!regions)
        return;
    if (stack.regions)
        memcpy(regions, stack.regions, stack.capacity * sizeof *regions);
    regions[0].data = stack.regions;
    stack.regions = regions;
    stack.capacity = capacity;
}

void region_stack_release(void)
{
    if (!stack.regions)
        return;
    tarry_region_end(1);
    RTS_LOCKED;
    for (; stack.regions; stack.capacity /= 2) {
        struct open_region *outgrown = stack.regions[0].data;
        rts_free(stack.regions, stack.capacity * sizeof *outgrown);
        stack.regions = outgrown;
    }
    stack.capacity = 0;
}

static void count_here(enum image_tally_kind kind)
{
    if (likely(profiler_self.thread) || profiler_thread())
        profiler_tally(kind, profiler_current_node(), 0)->count++;
}

/* What the limits say of a new region inside `outer`, which is NULL at the top. */
struct admission {
    unsigned state, library_depth;
};

static inline struct admission admit(const struct tarry_site *site, const tarry_timer *timer,
                                     struct open_region *outer)
{
    struct admission region = {outer ? outer->state & REGION_SKIPS_NESTED : 0,
                               outer ? outer->library_depth : 0};
    if (!timer || !profiler_may_start(timer))
        return region;

    bool is_left_out = region.state, is_too_deep = false;
    if (unlikely(__atomic_load_n(&region_policy.has_limits, __ATOMIC_RELAXED))) {
        unsigned most_depth = __atomic_load_n(&region_policy.library_depth, __ATOMIC_RELAXED);
        unsigned most_children = __atomic_load_n(&region_policy.children, __ATOMIC_RELAXED);
        if (site->flags & TARRY_IN_LIBRARY) {
            is_too_deep = most_depth && region.library_depth >= most_depth;
            region.library_depth += region.library_depth < UINT16_MAX;
        }
        if (outer && most_children && outer->children >= most_children)
            is_left_out = true;
        else if (outer)
            outer->children++;
    }
    if (likely(!(is_left_out || is_too_deep)) || site->flags & TARRY_FORCE) {
        region.state |= REGION_TIMED | REGION_CAREFUL;
    } else {
        /* Under a library region that is too deep, the application's own still show. */
        region.state = is_left_out ? REGION_SKIPS_NESTED : 0;
        count_here(TALLY_SKIPPED);
    }
    if (site->flags & TARRY_SKIP_NESTED)
        region.state |= REGION_SKIPS_NESTED;
    return region;
}

/* The depth is stored first, so that a signal handler's regions go above this one. */
static inline void push(struct open_region *region, uint32_t depth, const struct tarry_site *site,
                        tarry_timer *timer, struct admission admission)
{
    stack.depth = depth;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    region->site = site;
    region->timer = timer;
    region->children = 0;
    region->state = (uint16_t)admission.state;
    region->library_depth = (uint16_t)admission.library_depth;
    region->data = NULL;
}

struct open_region *region_begin(const struct tarry_site *site, uint64_t *start)
{
    uint32_t depth = stack.depth + 1;
    if (unlikely(depth >= stack.capacity)) {
        if (depth == stack.capacity || depth == 1)
            grow();
        if (depth >= stack.capacity) {
            stack.depth = depth;
            return NULL;
        }
    }
    struct open_region *region = &stack.regions[depth];
    tarry_timer *timer = __atomic_load_n(&site->timer, __ATOMIC_ACQUIRE);
    struct admission admission = admit(site, timer, depth > 1 ? region - 1 : NULL);
    push(region, depth, site, timer, admission);
    if (likely(admission.state & REGION_TIMED)) {
        if (unlikely(site->forwarded))
            region_policy.forwarder->begin(site->forwarded);
        *start = profiler_enter(timer).start;
    }
    return &stack.regions[depth];
}

__attribute__((noinline)) static tarry_region begin_carefully(const struct tarry_site *site)
{
    uint64_t start;
    region_begin(site, &start);
    return stack.depth;
}

tarry_region tarry_region_begin(const tarry_site *site)
{
    uint32_t depth = stack.depth + 1;
    struct open_region *regions = stack.regions;
    if (unlikely(depth >= stack.capacity || !site->is_plain ||
                 regions[depth - 1].state & REGION_SKIPS_NESTED ||
                 __atomic_load_n(&region_policy.has_limits, __ATOMIC_RELAXED)))
        return begin_carefully(site);
    tarry_timer *timer = site->timer;
    bool is_timed = profiler_may_start(timer);
    push(&regions[depth], depth, site, timer, (struct admission){is_timed ? REGION_TIMED : 0, 0});
    if (likely(is_timed))
        profiler_enter(timer);
    return depth;
}

static void wait_for_device(const struct backend *backend)
{
    static RTS_THREAD_LOCAL bool is_waiting; /* the function may have regions of its own back end */
    if (is_waiting)
        return;
    RTS_KEEP_ERRNO;
    struct backend now;
    {
        RTS_LOCKED;
        now = *backend;
    }
    is_waiting = true;
    if (now.wait)
        now.wait(now.data);
    is_waiting = false;
}

static inline void end_innermost(void)
{
    const struct open_region *region = region_innermost();
    if (unlikely(!region)) {
        stack.depth--;
        return;
    }
    const struct tarry_site *site = region->site;
    tarry_timer *timer = region->timer;
    void *data = region->data;
    unsigned state = region->state;
    if (state & REGION_CAREFUL && unlikely(site->backend))
        wait_for_device(site->backend);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    stack.depth--;
    uint64_t ticks = state & REGION_TIMED ? profiler_exit(timer) : 0;
    if (state & REGION_CAREFUL && unlikely(site->forwarded))
        region_policy.forwarder->end();
    if (data)
        site->ended(data, ticks);
    if (unlikely(state & REGION_ADOPTED))
        tarry_parent_release();
}

__attribute__((noinline)) static void end_down_to(tarry_region region)
{
    while (region && stack.depth >= region)
        end_innermost();
}

static inline void end(tarry_region region)
{
    if (unlikely(region != stack.depth || !region_at(region) || stack.regions[region].state > REGION_TIMED)) {
        end_down_to(region);
        return;
    }
    tarry_timer *timer = stack.regions[region].timer;
    bool is_timed = stack.regions[region].state;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    stack.depth = region - 1;
    if (likely(is_timed))
        profiler_exit(timer);
}

void tarry_region_end(tarry_region region)
{
    end(region);
}

/* The depth of the innermost region for which `matches` holds, or 0. One that memory ran out for
 * matches anything. */
#define FIND_INNERMOST(region, matches)                                                     \
    __extension__({                                                                         \
        uint32_t depth_ = stack.depth;                                                      \
        for (const struct open_region *region; (region = region_at(depth_)) && !(matches);) \
            depth_--;                                                                       \
        depth_;                                                                             \
    })

void region_end_site(const struct tarry_site *site)
{
    end_down_to(FIND_INNERMOST(region, region->site == site));
}

void region_end_state(enum region_state state)
{
    end_down_to(FIND_INNERMOST(region, region->state & state));
}

void tarry_region_next(const tarry_site *site)
{
    const struct open_region *open = region_innermost();
    if (open ? open->site->flags & TARRY_KIND_BLOCK : stack.depth)
        end(stack.depth);
    tarry_region_begin(site);
}

void tarry_region_mark(const tarry_site *site)
{
    if (!(admit(site, site->timer, region_innermost()).state & REGION_TIMED))
        return;
    profiler_mark(site->timer);
    if (site->forwarded)
        region_policy.forwarder->mark(site->forwarded);
}

__attribute__((noinline)) static void count_outcome(tarry_region region, enum image_tally_kind outcome)
{
    end_down_to(region + 1);
    if (region_at(region) && region_at(region)->state & REGION_TIMED)
        count_here(outcome);
}

void tarry_call_end(int failed)
{
    tarry_region call = FIND_INNERMOST(region, region->site->flags & TARRY_KIND_CALL);
    if (unlikely(failed) && call)
        count_outcome(call, TALLY_FAILED);
    end(call);
}

void tarry_call_abandon(tarry_region region)
{
    if (likely(!region || region > stack.depth))
        return;
    count_outcome(region, TALLY_THROWN);
    end_down_to(region);
}
