/* Which ranks may run on which cores. Hosts that are laid out alike are drawn once. */
#include "views/html/table.h"
#include "views/report/report.h"

enum { MOST_LAYOUTS = 8, MOST_RANKS_OF_HOST = 1024, MOST_TABLE_ROWS = 2000 };

struct layout {
    GPtrArray *ranks; /* of its first host */
    uint32_t hosts;
};

/* Without hwloc's word on cores, the CPUs stand in. */
static const char *places_of(const struct model_rank *rank)
{
    return *rank->cores ? rank->cores : rank->cpus;
}

/* For each host, in the order of their lowest ranks, an array of its ranks. */
static GPtrArray *ranks_by_host(const struct model *model)
{
    GPtrArray *hosts = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) index = g_hash_table_new(g_str_hash, g_str_equal);
    for (struct model_rank *rank = model->ranks; rank < model->ranks + model->rank_count; rank++) {
        if (!*places_of(rank))
            continue;
        GPtrArray *ranks = g_hash_table_lookup(index, rank->host);
        if (!ranks) {
            g_ptr_array_add(hosts, ranks = g_ptr_array_new());
            g_hash_table_insert(index, (char *)rank->host, ranks);
        }
        g_ptr_array_add(ranks, rank);
    }
    return hosts;
}

static GArray *find_layouts(const GPtrArray *hosts)
{
    GArray *layouts = g_array_new(FALSE, FALSE, sizeof(struct layout));
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint h = 0; h < hosts->len; h++) {
        GPtrArray *ranks = hosts->pdata[h];
        g_autoptr(GString) key = g_string_new(NULL);
        for (guint i = 0; i < ranks->len; i++)
            g_string_append_printf(key, "%s;", places_of(ranks->pdata[i]));
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, key->str));
        if (!count) {
            count = g_array_append_vals(layouts, &(struct layout){.ranks = ranks}, 1)->len;
            g_hash_table_insert(counts, g_strdup(key->str), GUINT_TO_POINTER(count));
        }
        struct layout *layout = &g_array_index(layouts, struct layout, count - 1);
        layout->hosts++;
    }
    return layouts;
}

static void add_layout(struct page *page, const struct layout *layout)
{
    const struct model_rank *first = layout->ranks->pdata[0];
    struct json *json = page->json;
    json_begin_object(json, NULL);
    page_text(page, "host", first->host);
    json_count(json, "hosts", layout->hosts);
    json_text(json, "unit", *first->cores ? "core" : "CPU");
    json_count(json, "places", *first->cores ? first->host_cores : first->host_cpus);
    json_count(json, "numaNodes", first->host_numa_nodes);
    json_count(json, "rankCount", layout->ranks->len);
    json_begin_array(json, "ranks");
    for (guint i = 0; i < MIN(layout->ranks->len, MOST_RANKS_OF_HOST); i++) {
        const struct model_rank *rank = layout->ranks->pdata[i];
        json_begin_array(json, NULL);
        json_count(json, NULL, rank->rank);
        page_text(page, NULL, places_of(rank));
        json_end_array(json);
    }
    json_end_array(json);
    json_end_object(json);
}

/* Of too many ranks, those that compute longest. */
static void add_ranks(struct page *page)
{
    struct page_table table;
    PAGE_TABLE_OPEN(&table, page, "table", "ranks", {"rank", "Rank"}, {"host", "Host"},
                    {*page->model->ranks->cores ? "cores" : "cpus", "Cores"}, {"numa_nodes", "NUMA"},
                    {"threads", "Threads"}, {"useful_seconds", "Outside MPI"}, {"mpi_seconds", "In MPI"},
                    {"peak_memory_bytes", "Memory"});
    struct order order = {.key = SORT_TIME, .limit = MOST_TABLE_ROWS};
    page_table_close(&table, "useful_seconds", view_ranks(&table.out, &page->report, &order));
}

void page_placement(struct page *page)
{
    g_autoptr(GPtrArray) hosts = ranks_by_host(page->model);
    g_autoptr(GArray) layouts = find_layouts(hosts);
    guint shown = MIN(layouts->len, MOST_LAYOUTS);
    json_begin_object(page->json, "placement");
    json_begin_array(page->json, "layouts");
    for (guint i = 0; i < shown; i++)
        add_layout(page, &g_array_index(layouts, struct layout, i));
    json_end_array(page->json);
    json_count(page->json, "omitted", layouts->len - shown);
    add_ranks(page);
    json_end_object(page->json);
}
