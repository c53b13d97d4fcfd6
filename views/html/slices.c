#include "views/html/slices.h"

#include <stdbool.h>

struct slices slices_make(size_t most)
{
    return (struct slices){.rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
                           .most = most};
}

GArray *slices_new_row(struct slices *slices)
{
    GArray *row = g_array_new(FALSE, FALSE, sizeof(struct slice));
    g_ptr_array_add(slices->rows, row);
    return row;
}

void slices_clear(struct slices *slices)
{
    g_ptr_array_unref(slices->rows);
}

/* From 0 to 1. GRand would take longer than all else that is done for a call. */
static double draw(struct slices *slices)
{
    slices->random = slices->random * 6364136223846793005U + 1442695040888963407U;
    return (double)(int64_t)(slices->random >> 11) * 0x1p-53;
}

/* Merges two short slices that start in the same stretch; the resolution is a power of two. */
static bool absorb(struct slices *slices, struct slice *last, const struct slice *next)
{
    int64_t resolution = slices->resolution;
    if ((last->start ^ next->start) >= resolution || next->end - next->start >= resolution ||
        (last->calls == 1 && last->busy >= resolution))
        return false;
    last->end = MAX(last->end, next->end);
    last->busy += next->busy;
    last->calls += next->calls;
    if (draw(slices) * (double)last->busy < (double)next->busy)
        last->timer = next->timer;
    return true;
}

static void coarsen(struct slices *slices)
{
    slices->resolution = slices->resolution ? 2 * slices->resolution : 256;
    slices->count = 0;
    for (guint r = 0; r < slices->rows->len; r++) {
        GArray *row = slices->rows->pdata[r];
        struct slice *items = (struct slice *)row->data;
        guint kept = 0;
        for (guint i = 0; i < row->len; i++)
            if (!kept || !absorb(slices, &items[kept - 1], &items[i]))
                items[kept++] = items[i];
        slices->count += g_array_set_size(row, kept)->len;
    }
}

void slices_add(struct slices *slices, GArray *row, uint32_t timer, int64_t start, int64_t end)
{
    struct slice call = {start, end, end - start, 1, timer};
    if (row->len && absorb(slices, &g_array_index(row, struct slice, row->len - 1), &call))
        return;
    g_array_append_val(row, call);
    for (slices->count++; slices->count > slices->most;)
        coarsen(slices);
}
