/* Which ranks may run on which cores. Hosts that are laid out alike are drawn once. */
#include "views/html/page.h"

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

static json_object *layout_data(struct page *page, const struct layout *layout)
{
    const struct model_rank *first = layout->ranks->pdata[0];
    json_object *ranks = json_object_new_array();
    for (guint i = 0; i < MIN(layout->ranks->len, MOST_RANKS_OF_HOST); i++) {
        const struct model_rank *rank = layout->ranks->pdata[i];
        PAGE_ADD_ROW(ranks, page_integer(rank->rank), page_text(page, places_of(rank)));
    }
    return PAGE_OBJECT({"host", page_text(page, first->host)}, {"hosts", page_integer(layout->hosts)},
                       {"unit", json_text(*first->cores ? "core" : "CPU")},
                       {"places", page_integer(*first->cores ? first->host_cores : first->host_cpus)},
                       {"numaNodes", page_integer(first->host_numa_nodes)},
                       {"rankCount", page_integer(layout->ranks->len)}, {"ranks", ranks});
}

/* Of too many ranks, those that compute longest. */
static json_object *rank_table(struct page *page)
{
    const struct model *model = page->model;
    const struct rank_load *loads = page->report.workload.ranks;
    g_autofree struct sortable *ranks = g_new0(struct sortable, model->rank_count);
    for (uint32_t i = 0; i < model->rank_count; i++)
        ranks[i] = (struct sortable){&model->ranks[i], NULL, {loads[i].useful}};
    size_t kept = page_keep_largest(ranks, model->rank_count, MOST_TABLE_ROWS);
    json_object *rows = json_object_new_array();
    for (size_t i = 0; i < kept; i++) {
        const struct model_rank *rank = ranks[i].item;
        const struct rank_load *load = &loads[rank - model->ranks];
        PAGE_ADD_ROW(rows, page_integer(rank->rank), page_text(page, rank->host),
                     page_text(page, places_of(rank)), page_text(page, rank->numa_nodes),
                     page_integer(model_real_threads(rank)), page_seconds(load->useful),
                     page_seconds(load->span - load->useful),
                     rank->peak_memory_kib ? page_number((double)rank->peak_memory_kib * 1024) : NULL);
    }
    return page_table(
        "Rank:rank|Host:text|Cores:text|NUMA:text|Threads:count|Outside MPI:seconds|In MPI:seconds|"
        "Memory:bytes",
        rows, 5, model->rank_count - kept);
}

json_object *page_placement(struct page *page)
{
    g_autoptr(GPtrArray) hosts = ranks_by_host(page->model);
    g_autoptr(GArray) layouts = find_layouts(hosts);
    json_object *shown = json_object_new_array();
    for (guint i = 0; i < MIN(layouts->len, MOST_LAYOUTS); i++)
        json_object_array_add(shown, layout_data(page, &g_array_index(layouts, struct layout, i)));
    return PAGE_OBJECT({"layouts", shown},
                       {"omitted", page_integer(layouts->len - MIN(layouts->len, MOST_LAYOUTS))},
                       {"table", rank_table(page)});
}
