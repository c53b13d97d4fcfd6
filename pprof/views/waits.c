#include "pprof/views/waits.h"

#include "pprof/analyses/wait_sites.h"
#include "pprof/output/table.h"

#include <math.h>

enum { USUAL_ROWS = 8 };

struct view {
    struct output *out;
    const struct waits *waits;
    const struct trace *trace;
    const struct filter *filter;
    const struct order *order;
    struct wait_sites sites;
    double waiting, span; /* of the threads that call MPI and that the filter takes */
    GArray *rows;         /* struct sortable: those of the next table */
};

static const char *timer_name(const struct view *view, uint32_t path)
{
    return path == TRACE_NONE ? NULL : view->trace->timers[view->waits->paths[path].timer].name;
}

static void add_row(struct view *view, const void *item, const char *name, double time, double calls,
                    double max, double imbalance)
{
    struct sortable row = {
        item,
        name,
        {[SORT_TIME] = time, [SORT_CALLS] = calls, [SORT_MAX] = max, [SORT_IMBALANCE] = imbalance}};
    g_array_append_val(view->rows, row);
}

struct listing {
    const char *key, *heading;
    const struct column *columns;
    size_t column_count;
    void (*put_row)(const struct view *view, struct table *table, const void *item);
};

static void list_rows(struct view *view, const struct listing *listing)
{
    struct sortable *rows = (struct sortable *)view->rows->data;
    size_t count = view->rows->len;
    size_t shown = order_limit(view->order, count, view->out->format == OUTPUT_TEXT ? USUAL_ROWS : 0);
    if (count) {
        order_sort(view->order, rows, count);
        output_heading(view->out, "%s", listing->heading);
    }
    struct table *table = table_open(view->out, listing->key, listing->columns, listing->column_count);
    for (size_t i = 0; i < shown; i++)
        listing->put_row(view, table, rows[i].item);
    table_close(table);
    if (shown < count)
        output_line(view->out, STYLE_DIM, "and %s more; --limit 0 shows all", text_count(count - shown).text);
    g_array_set_size(view->rows, 0);
}

#define LIST_ROWS(view, key, heading, columns, put_row) \
    list_rows(view, &(struct listing){key, heading, columns, G_N_ELEMENTS(columns), put_row})

/* "halo.c:12", or else the function. */
static char *place_text(const struct symbol *place)
{
    return place->line ? g_strdup_printf("%s:%d", text_file_name(place->file), place->line)
                       : g_strdup(place->function);
}

static void put_place(struct table *table, const struct symbol *place)
{
    table_text(table, *place->function ? place->function : NULL);
    table_text(table, *place->file ? place->file : NULL);
    table_number(table, place->line ? (double)place->line : NAN);
}

static void put_path(const struct view *view, struct table *table, uint32_t path)
{
    g_autofree char *name = path == TRACE_NONE ? NULL : waits_path_name(view->waits, path);
    table_text(table, timer_name(view, path));
    table_text(table, name);
}

static void put_stream(const struct view *view, struct table *table, uint32_t stream)
{
    const struct trace_stream *found = &view->trace->streams[stream];
    table_count(table, found->process->rank);
    table_number(table, found->thread || view->out->format != OUTPUT_TEXT ? (double)found->thread : NAN);
}

static void put_wait(const struct view *view, struct table *table, const void *item)
{
    const struct placed_wait *placed = item;
    table_text(table, wait_state_name(placed->wait->state));
    put_stream(view, table, placed->wait->stream);
    put_path(view, table, placed->wait->path);
    put_place(table, &placed->place);
    table_count(table, placed->wait->count);
    table_number(table, placed->wait->time);
    put_stream(view, table, placed->wait->late_stream);
    put_path(view, table, placed->wait->cause);
}

static void list_waits(struct view *view)
{
    static const struct column columns[] = {
        {"state", NULL, COLUMN_TEXT, 0},        {"rank", NULL, COLUMN_INTEGER, 0},
        {"thread", NULL, COLUMN_INTEGER, 0},    {"call", NULL, COLUMN_NAME, 0},
        {"path", NULL, COLUMN_NAME, 0},         {"function", NULL, COLUMN_NAME, 0},
        {"file", NULL, COLUMN_TEXT, 0},         {"line", NULL, COLUMN_INTEGER, 0},
        {"waits", NULL, COLUMN_COUNT, 0},       {"seconds", NULL, COLUMN_TIME, 0},
        {"late_rank", NULL, COLUMN_INTEGER, 0}, {"late_thread", NULL, COLUMN_INTEGER, 0},
        {"cause", NULL, COLUMN_NAME, 0},        {"cause_path", NULL, COLUMN_NAME, 0},
    };
    for (unsigned i = 0; i < view->sites.waits->len; i++) {
        const struct placed_wait *placed = &g_array_index(view->sites.waits, struct placed_wait, i);
        add_row(view, placed, timer_name(view, placed->wait->path), placed->wait->time,
                (double)placed->wait->count, placed->wait->time, 0);
    }
    LIST_ROWS(view, "waits", "", columns, put_wait);
}

struct state_total {
    enum wait_state state;
    double time;
    uint64_t count;
};

static void put_state(const struct view *view, struct table *table, const void *item)
{
    const struct state_total *total = item;
    table_text(table, wait_state_name(total->state));
    table_count(table, total->count);
    table_number(table, total->time);
    table_number(table, total->time / view->span);
}

static void list_states(struct view *view)
{
    static const struct column columns[] = {
        {"state", "state", COLUMN_TEXT, 0},
        {"waits", "waits", COLUMN_COUNT, 0},
        {"seconds", "time", COLUMN_TIME, 0},
        {"share", "of all time", COLUMN_SHARE, 0},
    };
    struct state_total totals[WAIT_STATES] = {0};
    for (unsigned i = 0; i < view->sites.sites->len; i++) {
        const struct wait_site *site = &g_array_index(view->sites.sites, struct wait_site, i);
        struct state_total *total = &totals[site->example->wait->state];
        *total = (struct state_total){site->example->wait->state, total->time + site->time,
                                      total->count + site->count};
    }
    for (const struct state_total *total = totals; total < totals + WAIT_STATES; total++)
        if (total->count)
            add_row(view, total, wait_state_name(total->state), total->time, (double)total->count, 0, 0);
    LIST_ROWS(view, "states", "Wait states", columns, put_state);
}

static void put_site(const struct view *view, struct table *table, const void *item)
{
    const struct wait_site *site = item;
    const struct placed_wait *example = site->example;
    g_autofree char *place = place_text(&example->place);
    g_autofree char *ranks = number_list_text((const uint32_t *)site->ranks->data, site->ranks->len,
                                              view->out->format == OUTPUT_TEXT ? 3 : SIZE_MAX);
    const char *cause = timer_name(view, example->wait->cause);
    table_text(table, wait_state_name(example->wait->state));
    table_text(table, view->trace->timers[example->timer].name);
    table_text(table, *place ? place : NULL);
    put_place(table, &example->place);
    table_number(table, site->time);
    table_count(table, site->count);
    table_text(table, ranks);
    table_count(table, example->late_rank);
    table_text(table, cause || view->out->format != OUTPUT_TEXT ? cause : "(its own waits)");
    table_number(table, site->example_time / site->time);
}

static void list_sites(struct view *view)
{
    static const struct column columns[] = {
        {"state", "state", COLUMN_TEXT, 0},       {"call", "in", COLUMN_NAME, 0},
        {NULL, "at", COLUMN_NAME, COLUMN_SPARSE}, {"function", NULL, COLUMN_NAME, 0},
        {"file", NULL, COLUMN_TEXT, 0},           {"line", NULL, COLUMN_INTEGER, 0},
        {"seconds", "time", COLUMN_TIME, 0},      {"waits", "waits", COLUMN_COUNT, COLUMN_OPTIONAL},
        {"ranks", "ranks", COLUMN_TEXT, 0},       {"late_rank", "late rank", COLUMN_INTEGER, 0},
        {"cause", "late by", COLUMN_NAME, 0},     {"cause_share", "share", COLUMN_SHARE, COLUMN_OPTIONAL},
    };
    for (unsigned i = 0; i < view->sites.sites->len; i++) {
        const struct wait_site *site = &g_array_index(view->sites.sites, struct wait_site, i);
        add_row(view, site, view->trace->timers[site->example->timer].name, site->time, (double)site->count,
                site->most, site->most - site->time / view->trace->run->rank_count);
    }
    LIST_ROWS(view, "sites", "Where ranks wait, and for whom most", columns, put_site);
}

static double cost_of(const struct waits_delay *delay)
{
    return delay->short_term + delay->long_term;
}

static void put_cause(const struct view *view, struct table *table, const void *item)
{
    const struct waits_delay *delay = item;
    put_stream(view, table, delay->stream);
    put_path(view, table, delay->path);
    table_number(table, cost_of(delay));
    table_number(table, delay->short_term);
    table_number(table, delay->long_term);
}

static bool takes_delay(const struct view *view, const struct waits_delay *delay)
{
    return waits_filter_stream(view->waits, view->filter, delay->stream) &&
           waits_filter_path(view->waits, view->filter, delay->path);
}

static void list_causes(struct view *view)
{
    static const struct column columns[] = {
        {"rank", "rank", COLUMN_INTEGER, 0},
        {"thread", "thread", COLUMN_INTEGER, COLUMN_SPARSE},
        {"name", NULL, COLUMN_NAME, 0},
        {"path", "takes longer in", COLUMN_NAME, 0},
        {"seconds", "causes", COLUMN_TIME, 0},
        {"short_term_seconds", "directly", COLUMN_TIME, 0},
        {"long_term_seconds", "passed on", COLUMN_TIME, 0},
    };
    for (size_t i = 0; i < view->waits->delay_count; i++) {
        const struct waits_delay *delay = &view->waits->delays[i];
        if (takes_delay(view, delay))
            add_row(view, delay, timer_name(view, delay->path), cost_of(delay), 0, 0, 0);
    }
    LIST_ROWS(view, "causes", "What causes the waiting", columns, put_cause);
}

static double imbalance_of(const struct waits_path *path)
{
    return fmax(path->critical - path->mean, 0);
}

static void put_critical(const struct view *view, struct table *table, const void *item)
{
    const struct waits_path *path = item;
    put_path(view, table, (uint32_t)(path - view->waits->paths));
    table_number(table, path->critical);
    table_number(table, path->critical / view->waits->critical_time);
    table_number(table, path->mean);
    table_number(table, imbalance_of(path));
}

static void list_critical_path(struct view *view)
{
    static const struct column columns[] = {
        {"name", NULL, COLUMN_NAME, 0},
        {"path", "timer", COLUMN_NAME, 0},
        {"seconds", "on the path", COLUMN_TIME, 0},
        {"share", "share", COLUMN_SHARE, 0},
        {"mean_seconds", "mean", COLUMN_TIME, 0},
        {"imbalance_seconds", "imbalance", COLUMN_TIME, 0},
    };
    for (uint32_t i = 0; i < view->waits->path_count; i++) {
        const struct waits_path *path = &view->waits->paths[i];
        if (path->critical > 0 && waits_filter_path(view->waits, view->filter, i))
            add_row(view, path, timer_name(view, i), path->critical, 0, 0, imbalance_of(path));
    }
    g_autofree char *heading =
        g_strdup_printf("Critical path: %s", text_time(view->waits->critical_time).text);
    LIST_ROWS(view, "critical_path", heading, columns, put_critical);
}

static void put_rank(const struct view *view, struct table *table, const void *item)
{
    const struct waits_stream *stream = item;
    put_stream(view, table, (uint32_t)(stream - view->waits->streams));
    table_number(table, stream->useful);
    table_number(table, stream->waiting);
    table_number(table, stream->caused);
    table_number(table, stream->critical);
}

static bool takes_stream(const struct view *view, uint32_t stream)
{
    return view->trace->streams[stream].calls_mpi && waits_filter_stream(view->waits, view->filter, stream);
}

static void list_ranks(struct view *view)
{
    static const struct column columns[] = {
        {"rank", "rank", COLUMN_INTEGER, 0},
        {"thread", "thread", COLUMN_INTEGER, COLUMN_SPARSE},
        {"useful_seconds", "outside MPI", COLUMN_TIME, 0},
        {"waiting_seconds", "waits", COLUMN_TIME, 0},
        {"caused_seconds", "makes others wait", COLUMN_TIME, 0},
        {"critical_seconds", "on the critical path", COLUMN_TIME, 0},
    };
    for (uint32_t i = 0; i < view->trace->stream_count; i++) {
        const struct waits_stream *stream = &view->waits->streams[i];
        if (takes_stream(view, i))
            add_row(view, stream, "", stream->caused, 0, stream->waiting, 0);
    }
    LIST_ROWS(view, "ranks", "Ranks", columns, put_rank);
}

static void name_largest_cause(const struct view *view)
{
    const struct waits *waits = view->waits;
    const struct waits_delay *worst = NULL;
    for (const struct waits_delay *delay = waits->delays; delay < waits->delays + waits->delay_count; delay++)
        if (takes_delay(view, delay) && (!worst || cost_of(delay) > cost_of(worst)))
            worst = delay;
    if (!worst)
        return;
    uint32_t timer = waits->paths[worst->path].timer;
    bool is_root = timer == TRACE_ROOT_TIMER, is_mpi = view->trace->timers[timer].flags & TIMER_MPI;
    g_autofree char *name = text_brief_name(view->trace->timers[timer].name);
    output_line(view->out, STYLE_PLAIN,
                "The largest cause is rank %u, which takes longer %s%s and makes others wait %s.%s",
                view->trace->streams[worst->stream].process->rank, is_root ? "outside all timers" : "in ",
                is_root ? "" : name, text_time(cost_of(worst)).text,
                is_root  ? " `tarry report` names the functions there, if the run was sampled."
                : is_mpi ? " It is not waiting there, but moving data or kept off its core."
                         : "");
}

static void summarise(const struct view *view)
{
    const struct waits *waits = view->waits;
    if (!view->sites.sites->len) {
        output_line(view->out, STYLE_GOOD, "%s",
                    view->span > 0 ? "No MPI call waits for another rank." : "The trace has no MPI calls.");
        return;
    }
    const struct wait_site *site = &g_array_index(view->sites.sites, struct wait_site, 0);
    g_autofree char *call = text_brief_name(view->trace->timers[site->example->timer].name);
    g_autofree char *place = place_text(&site->example->place);
    output_line(view->out, STYLE_BOLD,
                "Ranks wait for each other %s of the time (%s in all; the run takes %s).",
                text_percent(view->waiting / view->span).text, text_time(view->waiting).text,
                text_time(waits->runtime).text);
    output_line(view->out, STYLE_PLAIN, "Most is in %s%s%s (%s, %s), on %s.", call, *place ? " at " : "",
                place, wait_state_name(site->example->wait->state), text_time(site->time).text,
                text_numbered("rank", (const uint32_t *)site->ranks->data, site->ranks->len).text);
    name_largest_cause(view);
}

static void show_efficiencies(const struct view *view)
{
    const struct waits *waits = view->waits;
    json_object *efficiency = json_object_new_object();
    json_object_object_add(efficiency, "parallel", json_number(waits->parallel));
    json_object_object_add(efficiency, "load_balance", json_number(waits->load_balance));
    json_object_object_add(efficiency, "communication", json_number(waits->communication));
    json_object_object_add(efficiency, "serialisation", json_number(waits->serialisation));
    json_object_object_add(efficiency, "transfer", json_number(waits->transfer));
    output_member(view->out, "efficiency", efficiency);
    if (isnan(waits->parallel))
        return;
    output_line(view->out, STYLE_PLAIN,
                "Parallel efficiency %s = load balance %s x serialisation %s x transfer %s.",
                text_percent(waits->parallel).text, text_percent(waits->load_balance).text,
                text_percent(waits->serialisation).text, text_percent(waits->transfer).text);
    output_line(view->out, STYLE_PLAIN, "If transfers took no time, the run would take %s.",
                text_time(waits->ideal_runtime).text);
}

static void show_figures(const struct view *view)
{
    const struct waits *waits = view->waits;
    output_member(view->out, "seconds", json_seconds(waits->runtime));
    output_member(view->out, "ideal_seconds", json_seconds(waits->ideal_runtime));
    output_member(view->out, "waiting_seconds", json_seconds(view->waiting));
    output_member(view->out, "critical_path_seconds", json_seconds(waits->critical_time));
    output_member(view->out, "flush_seconds", json_seconds(waits->flush_time));
    output_member(view->out, "events", json_object_new_uint64(waits->counts.events));
    output_member(view->out, "messages", json_object_new_uint64(waits->counts.matched));
    output_member(view->out, "untraced_calls", json_object_new_uint64(trace_untraced_calls(view->trace)));
}

static void show_gaps(const struct view *view)
{
    const struct replay_counts *counts = &view->waits->counts;
    uint64_t sends = counts->sends - MIN(counts->matched, counts->sends),
             receives = counts->receives - counts->matched;
    bool is_incomplete = problems_leave_gaps(view->trace->run->problems);
    g_autoptr(GPtrArray) notes = trace_notes(view->trace);
    if (sends || receives)
        g_ptr_array_add(notes, g_strdup_printf("%s and %s have no partner in the trace.",
                                               text_counted(sends, "send").text,
                                               text_counted(receives, "receive").text));
    if (view->waiting > 0 && view->waits->flush_time > view->waiting / 20)
        g_ptr_array_add(
            notes, g_strdup_printf("Writing the trace took %s, which may have caused some of the waiting.",
                                   text_time(view->waits->flush_time).text));
    if (is_incomplete)
        output_line(view->out, STYLE_BAD,
                    "These figures are incomplete: some of the run's files are bad or missing.");
    json_object *sentences = json_object_new_array();
    for (unsigned i = 0; i < notes->len; i++) {
        output_line(view->out, STYLE_WARNING, "%s", (const char *)notes->pdata[i]);
        json_object_array_add(sentences, json_text(notes->pdata[i]));
    }
    if (view->out->format == OUTPUT_CSV)
        trace_print_notes(view->trace);
    output_member(view->out, "unmatched_sends", json_object_new_uint64(sends));
    output_member(view->out, "unmatched_receives", json_object_new_uint64(receives));
    output_member(view->out, "complete", json_object_new_boolean(!is_incomplete));
    output_member(view->out, "notes", sentences);
}

void view_waits(struct output *out, const struct waits *waits, const struct filter *filter,
                const struct order *order)
{
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(struct sortable));
    struct view view = {out, waits, waits->trace, filter, order, wait_sites_gather(waits, filter),
                        0,   0,     rows};
    for (uint32_t i = 0; i < view.trace->stream_count; i++)
        view.span += takes_stream(&view, i) ? waits->streams[i].span : 0;
    for (unsigned i = 0; i < view.sites.sites->len; i++)
        view.waiting += g_array_index(view.sites.sites, struct wait_site, i).time;
    summarise(&view);
    show_figures(&view);
    show_efficiencies(&view);
    show_gaps(&view);
    if (out->format != OUTPUT_TEXT)
        list_waits(&view);
    list_states(&view);
    list_sites(&view);
    list_causes(&view);
    list_critical_path(&view);
    list_ranks(&view);
    wait_sites_free(&view.sites);
}
