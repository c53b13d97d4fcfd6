#include "analyses/call_sites.h"
#include "analyses/workload.h"
#include "views/mpi/mpi.h"
#include "views/output/table.h"

#include <math.h>
#include <string.h>

enum { USUAL_RANKS = 16, USUAL_FUNCTIONS = 10, USUAL_SITES = 15 };

static size_t rows_to_show(const struct output *out, const struct order *order, size_t count, size_t usual)
{
    size_t limit = order_limit(order, count, output_usual_rows(out, usual));
    return MIN(limit, count);
}

static void note_rest(struct output *out, size_t shown, size_t count)
{
    if (shown < count)
        output_line(out, STYLE_DIM, "and %s more; --limit 0 shows all", text_count(count - shown).text);
}

static double mpi_time(const struct rank_load *load)
{
    return load->span - load->useful;
}

static double share_of(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

static void print_headline(struct output *out, const struct model *model, const struct workload *workload)
{
    double time = 0, span = 0;
    uint32_t least = 0, most = 0;
    for (uint32_t i = 0; i < model->rank_count; i++) {
        time += mpi_time(&workload->ranks[i]);
        span += workload->ranks[i].span;
        least = mpi_time(&workload->ranks[i]) < mpi_time(&workload->ranks[least]) ? i : least;
        most = mpi_time(&workload->ranks[i]) > mpi_time(&workload->ranks[most]) ? i : most;
    }
    bool is_incomplete = problems_leave_gaps(model->run->problems);
    struct json *json = output_json(out);
    json_count(json, "rank_count", model->rank_count);
    json_count(json, "host_count", model->host_count);
    json_flag(json, "complete", !is_incomplete);
    json_number(json, "mpi_share", share_of(time, span));

    output_line(out, STYLE_BOLD, "%s on %s spent %s of %s in MPI, not counting MPI_Init and MPI_Finalize.",
                text_counted(model->rank_count, "rank").text,
                text_counted(MAX(model->host_count, 1), "host").text, text_share(share_of(time, span)).text,
                text_time(workload->runtime).text);
    if (model->rank_count > 1)
        output_line(out, STYLE_PLAIN, "The mean is %s, the least %s on rank %u, and the most %s on rank %u.",
                    text_time(time / model->rank_count).text,
                    text_time(mpi_time(&workload->ranks[least])).text, model->ranks[least].rank,
                    text_time(mpi_time(&workload->ranks[most])).text, model->ranks[most].rank);
    if (!model->has_time)
        output_line(out, STYLE_WARNING, "These files hold no times: their first counter stands in for time.");
    if (is_incomplete)
        output_line(out, STYLE_WARNING, "These totals are incomplete: some ranks or files are missing.");
}

/* Cells of a count and its bytes, empty where the files do not tell. */
static void put_transfers(struct table *table, struct transfers transfers, bool is_known)
{
    for (int i = 0; i < 2; i++) {
        if (is_known)
            table_count(table, i ? transfers.bytes : transfers.count);
        else
            table_number(table, NAN);
    }
}

static void print_ranks(struct output *out, const struct model *model, const struct workload *workload,
                        const struct traffic_summary *traffic, const struct order *order)
{
    static const struct column columns[] = {
        {"rank", "rank", COLUMN_INTEGER, 0},
        {"host", "host", COLUMN_TEXT, COLUMN_SPARSE},
        {"runtime_seconds", NULL, COLUMN_TIME, 0},
        {"mpi_seconds", "in MPI", COLUMN_TIME, 0},
        {"mpi_share", "share", COLUMN_SHARE, 0},
        {"collective_seconds", "collectives", COLUMN_TIME, 0},
        {"mpi_io_seconds", NULL, COLUMN_TIME, 0},
        {"messages_sent", "sends", COLUMN_COUNT, COLUMN_SPARSE},
        {"bytes_sent", "sent", COLUMN_BYTES, COLUMN_SPARSE},
        {"messages_received", NULL, COLUMN_COUNT, 0},
        {"bytes_received", "received", COLUMN_BYTES, COLUMN_SPARSE | COLUMN_OPTIONAL},
        {"peers", "peers", COLUMN_COUNT, COLUMN_SPARSE | COLUMN_OPTIONAL},
        {NULL, "", COLUMN_BAR, COLUMN_OPTIONAL},
    };
    g_autofree struct sortable *rows = g_new(struct sortable, model->rank_count);
    for (uint32_t i = 0; i < model->rank_count; i++)
        rows[i] = (struct sortable){&model->ranks[i],
                                    "",
                                    {[SORT_TIME] = mpi_time(&workload->ranks[i]),
                                     [SORT_CALLS] = (double)traffic->ranks[i].sent.count,
                                     [SORT_BYTES] = (double)traffic->ranks[i].sent.bytes}};
    size_t shown = rows_to_show(out, order, model->rank_count, USUAL_RANKS);
    if (shown < model->rank_count) /* a whole list reads best by rank */
        order_sort(order, rows, model->rank_count);

    bool has_messages = model->run->format == RUN_NATIVE || traffic->totals[TRAFFIC_SENT].count;
    output_heading(out, "Time in MPI by rank");
    struct table *table = table_open(out, "ranks", columns, G_N_ELEMENTS(columns));
    for (size_t row = 0; row < shown; row++) {
        const struct model_rank *rank = rows[row].item;
        const struct rank_load *load = &workload->ranks[rank - model->ranks];
        const struct rank_traffic *messages = &traffic->ranks[rank - model->ranks];
        table_count(table, rank->rank);
        table_spare(table, model->host_count <= 1);
        table_text(table, rank->host);
        table_number(table, load->span);
        table_number(table, mpi_time(load));
        table_number(table, share_of(mpi_time(load), load->span));
        table_number(table, load->collective);
        table_number(table, load->mpi_io);
        put_transfers(table, messages->sent, has_messages);
        put_transfers(table, messages->received, has_messages);
        table_number(table, traffic->pair_count ? (double)messages->peers : NAN);
        table_number(table, share_of(mpi_time(load), load->span));
    }
    table_close(table);
    note_rest(out, shown, model->rank_count);
}

static struct sortable sortable_of(const void *item, const char *name, const struct spread *time,
                                   uint64_t calls, uint64_t bytes)
{
    return (struct sortable){item,
                             name,
                             {[SORT_TIME] = time->sum,
                              [SORT_EXCLUSIVE] = time->sum,
                              [SORT_INCLUSIVE] = time->sum,
                              [SORT_CALLS] = (double)calls,
                              [SORT_MAX] = time->max,
                              [SORT_IMBALANCE] = time->max - time->mean,
                              [SORT_BYTES] = (double)bytes}};
}

#define TIME_COLUMNS                                                                      \
    {"calls", "calls", COLUMN_COUNT, 0}, {"seconds", NULL, COLUMN_TIME, 0},               \
        {"mean_seconds", "mean", COLUMN_TIME, 0}, {"max_seconds", "max", COLUMN_TIME, 0}, \
    {                                                                                     \
        "max_rank", "on rank", COLUMN_INTEGER, COLUMN_OPTIONAL                            \
    }

static void put_time(struct table *table, const struct model_timer *timer, uint64_t calls,
                     const struct spread *time)
{
    const double times[] = {time->sum, time->mean, time->max};
    table_count(table, calls);
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++)
        table_figure(table, times[i], timer->marks & MARK_ESTIMATED);
    table_count(table, time->max_rank);
}

static bool moves_data(const struct model_call_site *site)
{
    for (unsigned size_class = SIZE_CLASS_EMPTY; size_class < SIZE_CLASSES; size_class++)
        if (site->sizes[size_class])
            return true;
    return false;
}

static void print_functions(struct output *out, const struct model *model, const struct order *order)
{
    static const struct column columns[] = {{"name", "function", COLUMN_NAME, 0},
                                            TIME_COLUMNS,
                                            {"bytes", "bytes", COLUMN_BYTES, COLUMN_SPARSE},
                                            {"estimated", NULL, COLUMN_FLAG, 0}};
    g_autofree uint64_t *bytes = g_new0(uint64_t, model->timer_count);
    for (uint32_t i = 0; i < model->call_site_count; i++)
        bytes[model->call_sites[i].timer] += model->call_sites[i].bytes;
    g_autofree struct sortable *rows = g_new(struct sortable, model->timer_count);
    size_t count = 0;
    for (uint32_t i = 0; i < model->timer_count; i++) {
        const struct model_timer *timer = &model->timers[i];
        if (timer->flags & TIMER_MPI && timer->selected && timer->calls)
            rows[count++] = sortable_of(timer, timer->name, &timer->exclusive, timer->calls, bytes[i]);
    }
    order_sort(order, rows, count);

    size_t shown = rows_to_show(out, order, count, USUAL_FUNCTIONS);
    output_heading(out, count ? "MPI functions, with their time on one rank"
                              : "No MPI function matches the filters");
    struct table *table = table_open(out, "functions", columns, G_N_ELEMENTS(columns));
    for (size_t row = 0; row < shown; row++) {
        const struct model_timer *timer = rows[row].item;
        table_text(table, timer->name);
        put_time(table, timer, timer->calls, &timer->exclusive);
        if (bytes[timer - model->timers])
            table_count(table, bytes[timer - model->timers]);
        else
            table_number(table, NAN);
        table_number(table, timer->marks & MARK_ESTIMATED);
    }
    table_close(table);
    note_rest(out, shown, count);
}

/* "8 B" if the sizes are all in one class, else the span of the classes. */
static char *describe_sizes(const struct model_call_site *site)
{
    unsigned least = SIZE_CLASSES, most = 0;
    uint64_t count = 0;
    for (unsigned size_class = SIZE_CLASS_EMPTY; size_class < SIZE_CLASSES; size_class++) {
        count += site->sizes[size_class];
        least = site->sizes[size_class] ? MIN(least, size_class) : least;
        most = site->sizes[size_class] ? size_class : most;
    }
    if (!count)
        return NULL;
    if (least == most)
        return g_strdup(text_bytes((double)site->bytes / (double)count).text);
    return g_strdup_printf("%s to %s", text_bytes((double)size_class_least(least)).text,
                           text_bytes((double)size_class_most(most) + 1).text);
}

static void print_site_sizes(struct output *out, const struct sortable *rows, size_t count)
{
    static const struct column columns[] = {{"site", NULL, COLUMN_INTEGER, 0},
                                            {"least_bytes", NULL, COLUMN_BYTES, 0},
                                            {"most_bytes", NULL, COLUMN_BYTES, 0},
                                            {"count", NULL, COLUMN_COUNT, 0}};
    struct table *table = table_open(out, "site_sizes", columns, G_N_ELEMENTS(columns));
    for (size_t row = 0; row < count; row++) {
        const struct model_call_site *site = rows[row].item;
        for (unsigned size_class = SIZE_CLASS_EMPTY; size_class < SIZE_CLASSES; size_class++) {
            if (!site->sizes[size_class])
                continue;
            table_count(table, row + 1);
            table_count(table, size_class_least(size_class));
            table_count(table, size_class_most(size_class));
            table_count(table, site->sizes[size_class]);
        }
    }
    table_close(table);
}

static void put_place(struct table *table, const struct model_place *place)
{
    g_autofree char *position = call_site_position(place);
    table_text(table, position);
    table_text(table, g_str_equal(place->function, position) ? NULL : place->function);
    table_text(table, place->line ? place->file : NULL);
    table_number(table, place->line ? (double)place->line : NAN);
    table_text(table, place->module);
}

size_t view_call_sites(struct output *out, const struct model *model, const struct order *order)
{
    static const struct column columns[] = {
        {"site", NULL, COLUMN_INTEGER, 0},
        {"name", "call", COLUMN_NAME, 0},
        {"position", "at", COLUMN_TEXT, 0},
        {"function", "in", COLUMN_NAME, COLUMN_SPARSE},
        {"file", NULL, COLUMN_TEXT, 0},
        {"line", NULL, COLUMN_INTEGER, 0},
        {"module", NULL, COLUMN_TEXT, 0},
        TIME_COLUMNS,
        {"bytes", "bytes", COLUMN_BYTES, COLUMN_SPARSE},
        {NULL, "sizes", COLUMN_TEXT, COLUMN_SPARSE | COLUMN_OPTIONAL},
    };
    g_autoptr(GArray) sites = call_sites_by_line(model);
    g_autofree struct sortable *rows = g_new(struct sortable, sites->len);
    for (guint i = 0; i < sites->len; i++) {
        const struct model_call_site *site = &g_array_index(sites, struct model_call_site, i);
        rows[i] = sortable_of(site, model->timers[site->timer].name, &site->time, site->calls, site->bytes);
    }
    order_sort(order, rows, sites->len);

    size_t shown = rows_to_show(out, order, sites->len, USUAL_SITES);
    if (shown)
        output_heading(out, "Call sites, with their time on one rank");
    struct table *table = table_open(out, "call_sites", columns, G_N_ELEMENTS(columns));
    for (size_t row = 0; row < shown; row++) {
        const struct model_call_site *site = rows[row].item;
        g_autofree char *sizes = describe_sizes(site);
        table_count(table, row + 1);
        table_timer(table, rows[row].name, model->timers[site->timer].flags);
        put_place(table, site->place);
        put_time(table, &model->timers[site->timer], site->calls, &site->time);
        table_spare(table, !moves_data(site));
        table_count(table, site->bytes);
        table_text(table, sizes);
    }
    table_close(table);
    note_rest(out, shown, sites->len);
    print_site_sizes(out, rows, shown);
    return sites->len - shown;
}

bool view_mpi_time(struct output *out, const struct model *model, const struct traffic_summary *traffic,
                   const struct order *order)
{
    bool has_mpi = false;
    for (uint32_t i = 0; i < model->timer_count; i++)
        has_mpi |= model->timers[i].flags & TIMER_MPI && model->timers[i].calls;
    if (!has_mpi && out->format == OUTPUT_TEXT) {
        output_line(out, STYLE_PLAIN, "This run has no MPI calls%s.",
                    problems_leave_gaps(model->run->problems) ? " in the files that could be read" : "");
        return false;
    }
    struct workload workload = workload_measure(model);
    print_headline(out, model, &workload);
    print_ranks(out, model, &workload, traffic, order);
    workload_clear(&workload);
    print_functions(out, model, order);
    view_call_sites(out, model, order);
    return true;
}
