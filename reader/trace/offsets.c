#include "reader/trace/offsets.h"

#include "reader/support/copy.h"
#include "reader/trace/key_table.h"

#include <math.h>

enum {
    WHOLE = CLOCK_WINDOWS, /* the window that spans the trace */
    MOST_ROUNDS = 64,
};

static const double least_latency = 2; /* nanoseconds: survives rounding at both ends */

/* Two clocks, `low` the one with the lower number. */
struct link {
    uint32_t low, high;
    double quickest[2][CLOCK_WINDOWS + 1]; /* from low, and from high; INFINITY if there was none */
};

struct offsets {
    uint32_t clock_count;
    double window;
    struct key_table by_clocks;
    GPtrArray *links;
};

struct offsets *offsets_new(uint32_t clock_count, int64_t duration)
{
    struct offsets *offsets = g_new(struct offsets, 1);
    *offsets = (struct offsets){clock_count, ((double)duration + 1) / CLOCK_WINDOWS, key_table_new(),
                                g_ptr_array_new_with_free_func(g_free)};
    return offsets;
}

void offsets_free(struct offsets *offsets)
{
    key_table_free(&offsets->by_clocks);
    g_ptr_array_unref(offsets->links);
    g_free(offsets);
}

void offsets_observe(struct offsets *offsets, uint32_t from, int64_t cause, uint32_t to, int64_t effect)
{
    if (from == to)
        return;
    struct key key = {MIN(from, to), MAX(from, to)};
    struct key_slot *slot = key_table_slot(&offsets->by_clocks, key);
    struct link *link = slot->value;
    if (!link) {
        link = g_new(struct link, 1);
        link->low = MIN(from, to);
        link->high = MAX(from, to);
        for (int w = 0; w <= WHOLE; w++)
            link->quickest[0][w] = link->quickest[1][w] = INFINITY;
        g_ptr_array_add(offsets->links, link);
        key_table_fill(&offsets->by_clocks, slot, key, link);
    }
    double *quickest = link->quickest[from > to], latency = (double)(effect - cause) - least_latency;
    int window = (int)MIN((double)cause / offsets->window, CLOCK_WINDOWS - 1);
    quickest[window] = MIN(quickest[window], latency);
    quickest[WHOLE] = MIN(quickest[WHOLE], latency);
}

/* In one window: offset[high] - offset[low] lies from `least` to `most`. */
struct bound {
    uint32_t low, high;
    double least, most;
};

static double width(const struct bound *bound)
{
    return fabs(bound->most - bound->least);
}

static int by_width(const void *a, const void *b)
{
    return COMPARE(width(a), width(b));
}

static GArray *bounds_in(const struct offsets *offsets, int window)
{
    GArray *bounds = g_array_new(FALSE, FALSE, sizeof(struct bound));
    for (unsigned i = 0; i < offsets->links->len; i++) {
        const struct link *link = offsets->links->pdata[i];
        struct bound bound = {link->low, link->high, -link->quickest[0][window], link->quickest[1][window]};
        if (isfinite(bound.least) || isfinite(bound.most))
            g_array_append_val(bounds, bound);
    }
    g_array_sort(bounds, by_width);
    return bounds;
}

static double correction(const struct bound *bound, double now, bool always_centres)
{
    if (!isfinite(width(bound)))
        return CLAMP(now, bound->least, bound->most) - now;
    bool is_within = now >= bound->least && now <= bound->most;
    return is_within && !always_centres ? 0 : (bound->least + bound->most) / 2 - now;
}

/* Ties the clocks together along their tightest bounds. Each group keeps its lowest clock still. */
static void span(const GArray *bounds, uint32_t count, double *offset, bool always_centres)
{
    uint32_t *group = g_new(uint32_t, count);
    for (uint32_t c = 0; c < count; c++)
        group[c] = c;
    for (unsigned i = 0; i < bounds->len; i++) {
        const struct bound *bound = &g_array_index(bounds, struct bound, i);
        uint32_t low = group[bound->low], high = group[bound->high];
        if (low == high)
            continue;
        double shift = correction(bound, offset[bound->high] - offset[bound->low], always_centres);
        for (uint32_t c = MAX(low, high); c < count; c++)
            if (group[c] == MAX(low, high)) {
                group[c] = MIN(low, high);
                offset[c] += high > low ? shift : -shift;
            }
    }
    g_free(group);
}

/* Bellman and Ford: sets a clock ahead wherever it shows an effect too early. Changes nothing, and
 * returns false, if that does not come to rest. */
static bool relax(const GArray *bounds, uint32_t count, double *offset)
{
    g_autofree double *trial = copy_bytes(offset, count * sizeof *offset);
    for (uint32_t round = 0; round <= MIN(count, MOST_ROUNDS); round++) {
        bool has_moved = false;
        for (unsigned i = 0; i < bounds->len; i++) {
            const struct bound *bound = &g_array_index(bounds, struct bound, i);
            double now = trial[bound->high] - trial[bound->low];
            bool is_behind = now<bound->least - 0.5, is_ahead = now> bound->most + 0.5;
            if (is_behind)
                trial[bound->high] += bound->least - now;
            else if (is_ahead)
                trial[bound->low] += now - bound->most;
            has_moved |= is_behind || is_ahead;
        }
        if (!has_moved) {
            memcpy(offset, trial, count * sizeof *offset);
            return true;
        }
    }
    return false;
}

static bool solve(const struct offsets *offsets, int window, double *offset)
{
    g_autoptr(GArray) bounds = bounds_in(offsets, window);
    span(bounds, offsets->clock_count, offset, window != WHOLE);
    return relax(bounds, offsets->clock_count, offset);
}

struct doubts {
    double round_trip[CLOCK_WINDOWS]; /* the quickest of one clock with any other */
};

static struct doubts *find_doubts(const struct offsets *offsets)
{
    struct doubts *doubts = g_new0(struct doubts, offsets->clock_count);
    for (uint32_t c = 0; c < offsets->clock_count; c++)
        for (int w = 0; w < CLOCK_WINDOWS; w++)
            doubts[c].round_trip[w] = INFINITY;
    for (unsigned i = 0; i < offsets->links->len; i++) {
        const struct link *link = offsets->links->pdata[i];
        double *low = doubts[link->low].round_trip, *high = doubts[link->high].round_trip;
        for (int w = 0; w < CLOCK_WINDOWS; w++) {
            double round_trip = fabs(link->quickest[0][w] + link->quickest[1][w]);
            low[w] = MIN(low[w], round_trip);
            high[w] = MIN(high[w], round_trip);
        }
    }
    return doubts;
}

/* Puts windows that say much less than the best on the line through the nearest others. */
static void interpolate(double *drift, const struct doubts *doubts)
{
    double best = INFINITY;
    for (int w = 0; w < CLOCK_WINDOWS; w++)
        best = MIN(best, doubts->round_trip[w]);
    int known[CLOCK_WINDOWS], count = 0;
    for (int w = 0; w < CLOCK_WINDOWS; w++)
        if (doubts->round_trip[w] <= 100 * best + 1e5)
            known[count++] = w;
    for (int w = 0, k = 0; w < CLOCK_WINDOWS && count; w++) {
        if (k + 2 < count && w > known[k + 1])
            k++;
        int left = known[k], right = known[MIN(k + 1, count - 1)];
        if (w != left && w != right)
            drift[w] = drift[left] + (drift[right] - drift[left]) * (w - left) / MAX(right - left, 1);
    }
}

static void follow_drift(const struct offsets *offsets, struct trace_clock *clocks, double *offset)
{
    uint32_t count = offsets->clock_count;
    for (uint32_t c = 0; c < count; c++) {
        clocks[c].drift = g_new0(double, CLOCK_WINDOWS);
        clocks[c].from = 0;
        clocks[c].window = offsets->window;
    }
    for (int w = 0; w < CLOCK_WINDOWS; w++) {
        solve(offsets, w, offset);
        for (uint32_t c = 0; c < count; c++)
            clocks[c].drift[w] = offset[c] - offset[0];
    }
    struct doubts *doubts = find_doubts(offsets);
    for (uint32_t c = 0; c < count; c++)
        interpolate(clocks[c].drift, &doubts[c]);
    g_free(doubts);
}

enum alignment offsets_apply(struct offsets *offsets, struct trace_clock *clocks)
{
    double *offset = g_new0(double, offsets->clock_count);
    enum alignment alignment = solve(offsets, WHOLE, offset) ? CLOCKS_AGREE : CLOCKS_DRIFT;
    if (alignment == CLOCKS_DRIFT)
        follow_drift(offsets, clocks, offset);
    for (uint32_t c = 1; c < offsets->clock_count && alignment != CLOCKS_DRIFT; c++)
        if (offset[c] != offset[0]) {
            clocks[c].base += offset[c] - offset[0];
            alignment = CLOCKS_SHIFTED;
        }
    g_free(offset);
    return alignment;
}
