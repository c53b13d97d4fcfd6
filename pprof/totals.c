#include "pprof/totals.h"

#include "reader/support/intern.h"
#include "reader/tau/timers.h"

#include <math.h>

struct tau_totals *tau_totals_new(const struct tau_options *options)
{
    struct tau_totals *totals = g_new0(struct tau_totals, 1);
    totals->options = options;
    catalog_init(&totals->spellings, sizeof(struct tau_timer *));
    catalog_init(&totals->timers, sizeof(struct tau_timer));
    catalog_init(&totals->events, sizeof(struct tau_pooled_event));
    totals->thread_timers = g_ptr_array_new();
    totals->thread_events = g_ptr_array_new();
    return totals;
}

void tau_totals_free(struct tau_totals *totals)
{
    catalog_clear(&totals->spellings);
    catalog_clear(&totals->timers);
    catalog_clear(&totals->events);
    g_ptr_array_unref(totals->thread_timers);
    g_ptr_array_unref(totals->thread_events);
    g_free(totals);
}

/* Drops each "[{...}]", and shrinks runs of blanks other than the leading one. */
static void *find_by_shown_name(struct catalog *items, const char *name, bool keep_locations)
{
    g_autofree char *shown = g_malloc(strlen(name) + 1);
    size_t length = 0;
    bool strips = !keep_locations && !strstr(name, "Loop:"), leading = true;
    while (*name) {
        if (strips && name[0] == '[' && name[1] == '{') {
            const char *end = strstr(name, "}]");
            strips = end;
            name = end ? end + 2 : name;
            continue;
        }
        leading &= *name == ' ';
        if (*name != ' ' || leading || shown[length - 1] != ' ')
            shown[length++] = *name;
        name++;
    }
    return catalog_get(items, shown, length);
}

static struct tau_timer *timer_of(struct tau_totals *totals, const struct sheet_row *row)
{
    struct tau_timer **timer = catalog_get(&totals->spellings, row->name.text, row->name.length);
    if (unlikely(!*timer)) {
        *timer = find_by_shown_name(&totals->timers, row->name.text, totals->options->keep_locations);
        if (!(*timer)->group) {
            (*timer)->group = intern(row->group);
            (*timer)->repeats = tau_row_repeats(row->name.text, row->group);
        }
    }
    return *timer;
}

#define FOR_EACH_FIGURE(APPLY) \
    APPLY(calls) APPLY(child_calls) APPLY(exclusive) APPLY(inclusive) APPLY(squares)

void tau_figures_add(struct tau_figures *sum, const struct tau_figures *more)
{
#define ADD(figure) sum->figure += more->figure;
    FOR_EACH_FIGURE(ADD)
#undef ADD
}

static void widen_extremes(struct tau_timer *timer, const struct tau_figures *min,
                           const struct tau_figures *max)
{
#define WIDEN(figure)                                                                       \
    timer->min.figure = timer->sheets ? fmin(timer->min.figure, min->figure) : min->figure; \
    timer->max.figure = timer->sheets ? fmax(timer->max.figure, max->figure) : max->figure;
    FOR_EACH_FIGURE(WIDEN)
#undef WIDEN
}

static void count_thread(struct tau_timer *timer, bool with_extremes)
{
    tau_figures_add(&timer->total, &timer->thread);
    if (with_extremes)
        widen_extremes(timer, &timer->thread, &timer->thread);
    timer->sheets++;
}

static void add_rows(struct tau_totals *totals, const struct sheet *sheet)
{
    g_ptr_array_set_size(totals->thread_timers, (gint)sheet->row_count);
    struct tau_timer **timers = (void *)totals->thread_timers->pdata;
    guint count = 0;
    for (const struct sheet_row *row = sheet->rows; row < sheet->rows + sheet->row_count; row++) {
        struct tau_timer *timer = timer_of(totals, row);
        struct tau_figures figures = {row->calls, row->child_calls, row->exclusive, row->inclusive,
                                      row->squares};
        if (timer->latest_sheet == totals->sheets) {
            tau_figures_add(&timer->thread, &figures);
        } else {
            timer->latest_sheet = totals->sheets;
            timer->thread = figures;
            timers[count++] = timer;
        }
    }
    g_ptr_array_set_size(totals->thread_timers, (gint)count);
    double base = 0;
    for (guint i = 0; i < count; i++) {
        count_thread(timers[i], totals->options->extremes);
        base = MAX(base, timers[i]->thread.inclusive);
    }
    totals->base.thread.inclusive = base;
    count_thread(&totals->base, true);
}

/* TAU pools even the first, which can change the mean's last digit. */
static void pool_event(struct sheet_event *pool, const struct sheet_event *more)
{
    pool->max = pool->count ? fmax(pool->max, more->max) : more->max;
    pool->min = pool->count ? fmin(pool->min, more->min) : more->min;
    pool->mean = (pool->mean * pool->count + more->mean * more->count) / (pool->count + more->count);
    pool->count += more->count;
    pool->squares += more->squares;
}

static void add_events(struct tau_totals *totals, const struct sheet *sheet)
{
    g_ptr_array_set_size(totals->thread_events, 0);
    for (const struct sheet_event *event = sheet->events; event < sheet->events + sheet->event_count;
         event++) {
        struct tau_pooled_event *pooled =
            find_by_shown_name(&totals->events, event->name.text, totals->options->keep_locations);
        if (pooled->latest_sheet != totals->sheets) {
            pooled->latest_sheet = totals->sheets;
            pooled->thread = (struct sheet_event){0};
            g_ptr_array_add(totals->thread_events, pooled);
        }
        if (event->count)
            pool_event(&pooled->thread, event);
    }
}

void tau_totals_add(struct tau_totals *totals, const struct sheet *sheet)
{
    if (!totals->sheets++) {
        totals->heading = intern(sheet->heading);
        totals->holds_times = sheet_holds_times(sheet);
        totals->has_squares = sheet->has_squares;
    }
    add_rows(totals, sheet);
    if (!totals->options->summary_only)
        add_events(totals, sheet);
}

static void merge_timer(struct tau_timer *timer, const struct tau_timer *more)
{
    if (!timer->group) {
        timer->group = more->group;
        timer->repeats = more->repeats;
    }
    tau_figures_add(&timer->total, &more->total);
    if (more->sheets)
        widen_extremes(timer, &more->min, &more->max);
    timer->sheets += more->sheets;
}

void tau_totals_merge(struct tau_totals *totals, struct tau_totals *more)
{
    if (!totals->sheets) {
        totals->heading = more->heading;
        totals->holds_times = more->holds_times;
        totals->has_squares = more->has_squares;
    }
    totals->sheets += more->sheets;
    merge_timer(&totals->base, &more->base);
    for (uint32_t id = 0; id < catalog_size(&more->timers); id++) {
        const struct tau_timer *timer = catalog_at(&more->timers, id);
        merge_timer(catalog_get(&totals->timers, catalog_key(timer), catalog_entry_of(timer)->length), timer);
    }
    tau_totals_free(more);
}

void tau_totals_restart(struct tau_totals *totals)
{
    for (uint32_t id = 0; id < catalog_size(&totals->timers); id++) {
        struct tau_timer *timer = catalog_at(&totals->timers, id);
        *timer = (struct tau_timer){.group = timer->group, .repeats = timer->repeats, .index = timer->index};
    }
    for (uint32_t id = 0; id < catalog_size(&totals->events); id++)
        ((struct tau_pooled_event *)catalog_at(&totals->events, id))->latest_sheet = 0;
    totals->base = (struct tau_timer){0};
    totals->sheets = 0;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(catalog_key(*(void *const *)a), catalog_key(*(void *const *)b));
}

void tau_sort_by_name(GPtrArray *items)
{
    g_ptr_array_sort(items, compare_names);
}

static GPtrArray *all_by_name(const struct catalog *catalog)
{
    GPtrArray *items = g_ptr_array_sized_new(catalog_size(catalog));
    for (uint32_t id = 0; id < catalog_size(catalog); id++)
        g_ptr_array_add(items, catalog_at(catalog, id));
    tau_sort_by_name(items);
    return items;
}

GPtrArray *tau_totals_by_name(struct tau_totals *totals)
{
    g_autoptr(GPtrArray) events = all_by_name(&totals->events);
    for (guint i = 0; i < events->len; i++)
        ((struct tau_pooled_event *)events->pdata[i])->index = i;
    GPtrArray *timers = all_by_name(&totals->timers);
    for (guint i = 0; i < timers->len; i++)
        ((struct tau_timer *)timers->pdata[i])->index = i;
    return timers;
}
