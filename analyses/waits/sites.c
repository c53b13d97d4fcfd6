#include "analyses/waits/sites.h"

#include "reader/addresses.h"

bool waits_filter_stream(const struct waits *waits, const struct filter *filter, uint32_t stream)
{
    const struct trace_stream *found = &waits->trace->streams[stream];
    return filter_takes_rank(filter, found->process->rank) && filter_takes_thread(filter, found->thread);
}

bool waits_filter_path(const struct waits *waits, const struct filter *filter, uint32_t path)
{
    const struct trace_timer *timer =
        path == TRACE_NONE ? NULL : &waits->trace->timers[waits->paths[path].timer];
    return timer && filter_takes_timer(filter, timer->name, timer->group);
}

static struct symbol place_of(const struct trace_process *process, uint64_t site)
{
    if (!site)
        return (struct symbol){.function = "", .file = ""};
    struct profile modules = {.modules = process->modules, .module_count = process->module_count};
    return names_at(profile_module_at(&modules, site - 1), site - 1);
}

static int by_site(const struct placed_wait *a, const struct placed_wait *b)
{
    int order = COMPARE(a->wait->state, b->wait->state);
    order = order ? order : COMPARE(a->timer, b->timer);
    order = order ? order : COMPARE(a->place.line, b->place.line);
    order = order ? order : strcmp(a->place.file, b->place.file);
    return order ? order : strcmp(a->place.function, b->place.function);
}

static int by_cause(const struct placed_wait *a, const struct placed_wait *b)
{
    return a->late_rank != b->late_rank ? COMPARE(a->late_rank, b->late_rank)
                                        : COMPARE(a->wait->cause, b->wait->cause);
}

static int by_site_and_cause(const void *a, const void *b)
{
    int order = by_site(a, b);
    return order ? order : by_cause(a, b);
}

static int by_rank(const void *a, const void *b)
{
    return COMPARE((*(const struct placed_wait *const *)a)->rank,
                   (*(const struct placed_wait *const *)b)->rank);
}

static int by_time(const void *a, const void *b)
{
    return COMPARE(((const struct wait_site *)b)->time, ((const struct wait_site *)a)->time);
}

static void sum_ranks(struct wait_site *site, const struct placed_wait *first, const struct placed_wait *end)
{
    g_autoptr(GPtrArray) waits = g_ptr_array_new();
    for (; first < end; first++)
        g_ptr_array_add(waits, (void *)first);
    g_ptr_array_sort(waits, by_rank);
    double time = 0;
    for (unsigned i = 0; i < waits->len; i++) {
        const struct placed_wait *wait = waits->pdata[i];
        if (!i || by_rank(&waits->pdata[i - 1], &wait)) {
            g_array_append_val(site->ranks, wait->rank);
            time = 0;
        }
        time += wait->wait->time;
        site->most = MAX(site->most, time);
    }
}

static struct wait_site sum_site(const struct placed_wait *first, const struct placed_wait *end)
{
    struct wait_site site = {.example = first, .ranks = g_array_new(FALSE, FALSE, sizeof(uint32_t))};
    double caused = 0;
    for (const struct placed_wait *wait = first; wait < end; wait++) {
        site.time += wait->wait->time;
        site.count += wait->wait->count;
        caused = wait->wait->time + (wait > first && by_cause(wait - 1, wait) == 0 ? caused : 0);
        if (caused > site.example_time && wait->late_rank != TRACE_NONE) {
            site.example_time = caused;
            site.example = wait;
        }
    }
    sum_ranks(&site, first, end);
    return site;
}

static void clear_site(void *site)
{
    g_array_unref(((struct wait_site *)site)->ranks);
}

struct wait_sites wait_sites_gather(const struct waits *waits, const struct filter *filter)
{
    struct wait_sites result = {g_array_new(FALSE, FALSE, sizeof(struct placed_wait)),
                                g_array_new(FALSE, FALSE, sizeof(struct wait_site))};
    g_array_set_clear_func(result.sites, clear_site);
    const struct trace_stream *streams = waits->trace->streams;
    for (size_t i = 0; i < waits->wait_count; i++) {
        const struct waits_wait *wait = &waits->waits[i];
        if (!waits_filter_stream(waits, filter, wait->stream) ||
            !(waits_filter_path(waits, filter, wait->path) || waits_filter_path(waits, filter, wait->cause)))
            continue;
        const struct trace_process *process = streams[wait->stream].process;
        struct placed_wait placed = {
            wait, waits->paths[wait->path].timer, process->rank,
            wait->late_stream == TRACE_NONE ? TRACE_NONE : streams[wait->late_stream].process->rank,
            place_of(process, wait->site)};
        g_array_append_val(result.waits, placed);
    }
    g_array_sort(result.waits, by_site_and_cause);
    const struct placed_wait *placed = (const struct placed_wait *)result.waits->data;
    for (unsigned first = 0, end; first < result.waits->len; first = end) {
        for (end = first + 1; end < result.waits->len && by_site(&placed[first], &placed[end]) == 0;)
            end++;
        struct wait_site site = sum_site(&placed[first], &placed[end]);
        g_array_append_val(result.sites, site);
    }
    g_array_sort(result.sites, by_time);
    return result;
}

void wait_sites_free(struct wait_sites *sites)
{
    g_array_unref(sites->waits);
    g_array_unref(sites->sites);
}
