#include "views/mpi/mpi.h"
#include "views/output/table.h"

#include <math.h>

static const struct {
    const char *key, *title;
} kinds[TRAFFIC_KINDS] = {
    [TRAFFIC_SENT] = {"sent", "messages sent"},
    [TRAFFIC_RECEIVED] = {"received", "messages received"},
    [TRAFFIC_COLLECTIVE] = {"collective", "collectives"},
    [TRAFFIC_ONE_SIDED] = {"one_sided", "one-sided calls"},
    [TRAFFIC_FILE] = {"file", "file accesses"},
};

static const struct {
    const char *key, *title;
} reaches[REACHES] = {
    [REACH_SELF] = {"self", "  to the rank itself"},
    [REACH_SAME_HOST] = {"within_hosts", "  within hosts"},
    [REACH_OTHER_HOST] = {"between_hosts", "  between hosts"},
    [REACH_UNKNOWN] = {"unknown_hosts", "  to unknown hosts"},
};

static void put_total(struct table *table, const char *key, const char *title, struct transfers total)
{
    table_text(table, key);
    table_text(table, title);
    table_count(table, total.count);
    table_count(table, total.bytes);
    table_number(table, total.count ? (double)total.bytes / (double)total.count : NAN);
}

static void print_totals(struct output *out, const struct traffic_summary *traffic)
{
    static const struct column columns[] = {{"kind", NULL, COLUMN_TEXT, 0},
                                            {NULL, "kind", COLUMN_TEXT, 0},
                                            {"count", "count", COLUMN_COUNT, 0},
                                            {"bytes", "bytes", COLUMN_BYTES, 0},
                                            {NULL, "mean", COLUMN_BYTES, 0}};
    bool is_text = out->format == OUTPUT_TEXT;
    struct table *table = table_open(out, "traffic", columns, G_N_ELEMENTS(columns));
    for (unsigned kind = TRAFFIC_SENT; kind < TRAFFIC_KINDS; kind++) {
        if (traffic->totals[kind].count || !is_text)
            put_total(table, kinds[kind].key, kinds[kind].title, traffic->totals[kind]);
        for (unsigned reach = 0; kind == TRAFFIC_SENT && reach < REACHES; reach++) {
            bool is_usual = traffic->pair_count && (reach == REACH_SAME_HOST || reach == REACH_OTHER_HOST);
            if (traffic->reaches[reach].count || is_usual || !is_text)
                put_total(table, reaches[reach].key, reaches[reach].title, traffic->reaches[reach]);
        }
    }
    table_close(table);
}

static void list_sizes(struct output *out, const struct traffic_summary *traffic)
{
    static const struct column columns[] = {{"kind", NULL, COLUMN_TEXT, 0},
                                            {"least_bytes", NULL, COLUMN_BYTES, 0},
                                            {"most_bytes", NULL, COLUMN_BYTES, 0},
                                            {"count", NULL, COLUMN_COUNT, 0},
                                            {"bytes", NULL, COLUMN_BYTES, 0}};
    struct table *table = table_open(out, "sizes", columns, G_N_ELEMENTS(columns));
    for (unsigned kind = TRAFFIC_SENT; kind < TRAFFIC_KINDS; kind++) {
        for (unsigned size_class = SIZE_CLASS_EMPTY; size_class < SIZE_CLASSES; size_class++) {
            if (!traffic->sizes[kind][size_class].count)
                continue;
            table_text(table, kinds[kind].key);
            table_count(table, size_class_least(size_class));
            table_count(table, size_class_most(size_class));
            table_count(table, traffic->sizes[kind][size_class].count);
            table_count(table, traffic->sizes[kind][size_class].bytes);
        }
    }
    table_close(table);
}

static double count_or_empty(struct transfers transfers)
{
    return transfers.count ? (double)transfers.count : NAN;
}

static void draw_sizes(struct output *out, const struct traffic_summary *traffic)
{
    static const struct column columns[] = {
        {NULL, "from", COLUMN_BYTES, 0},
        {NULL, "below", COLUMN_BYTES, 0},
        {NULL, "collectives", COLUMN_COUNT, COLUMN_SPARSE},
        {NULL, "one-sided", COLUMN_COUNT, COLUMN_SPARSE},
        {NULL, "file accesses", COLUMN_COUNT, COLUMN_SPARSE},
        {NULL, "messages", COLUMN_COUNT, COLUMN_SPARSE},
        {NULL, "their bytes", COLUMN_BYTES, COLUMN_SPARSE},
        {NULL, "", COLUMN_BAR, COLUMN_SPARSE | COLUMN_OPTIONAL},
    };
    const struct transfers *sent = traffic->sizes[TRAFFIC_SENT];
    struct table *table = table_open(out, NULL, columns, G_N_ELEMENTS(columns));
    bool has_heading = false;
    for (unsigned size_class = SIZE_CLASS_EMPTY; size_class < SIZE_CLASSES; size_class++) {
        uint64_t count = sent[size_class].count;
        for (unsigned kind = TRAFFIC_COLLECTIVE; kind < TRAFFIC_KINDS; kind++)
            count += traffic->sizes[kind][size_class].count;
        if (!count)
            continue;
        if (!has_heading)
            output_heading(out, "Sizes");
        has_heading = true;
        table_count(table, size_class_least(size_class));
        table_number(table, (double)size_class_most(size_class) + 1);
        for (unsigned kind = TRAFFIC_COLLECTIVE; kind < TRAFFIC_KINDS; kind++)
            table_number(table, count_or_empty(traffic->sizes[kind][size_class]));
        table_number(table, count_or_empty(sent[size_class]));
        table_number(table, sent[size_class].count ? (double)sent[size_class].bytes : NAN);
        table_number(table,
                     count_or_empty(sent[size_class]) / (double)MAX(traffic->totals[TRAFFIC_SENT].count, 1));
    }
    table_close(table);
}

void view_traffic(struct output *out, const struct model *model, const struct traffic_summary *traffic)
{
    uint64_t count = 0;
    for (unsigned kind = TRAFFIC_SENT; kind < TRAFFIC_KINDS; kind++)
        count += traffic->totals[kind].count;
    if (count)
        output_heading(out, "Traffic");
    print_totals(out, traffic);
    if (model->run->format != RUN_NATIVE)
        output_line(out, STYLE_DIM,
                    "TAU's files have no call sites, and of sizes only what their events hold.");
    draw_sizes(out, traffic);
    list_sizes(out, traffic);
}
