/* The communication matrix and the call sites. */
#include "analyses/call_sites.h"
#include "analyses/traffic.h"
#include "views/html/page.h"

enum { LARGEST_SIDE = 256, MOST_CALL_SITES = 500 };

json_object *page_call_sites(struct page *page)
{
    const struct model *model = page->model;
    g_autoptr(GArray) lines = call_sites_by_line(model);
    size_t count = lines->len;
    g_autofree struct sortable *sites = g_new(struct sortable, count);
    for (size_t i = 0; i < count; i++) {
        const struct model_call_site *site = &g_array_index(lines, struct model_call_site, i);
        sites[i] = (struct sortable){site, model->timers[site->timer].name, {site->time.sum}};
    }
    size_t kept = page_keep_largest(sites, count, MOST_CALL_SITES);
    json_object *rows = json_object_new_array();
    for (size_t i = 0; i < kept; i++) {
        const struct model_call_site *site = sites[i].item;
        g_autofree char *function = text_brief_name(site->place->function);
        PAGE_ADD_ROW(rows, page_name(page, sites[i].name, model->timers[site->timer].flags),
                     page_text(page, function), page_place(page, site->place->file, site->place->line),
                     page_seconds(site->time.mean), page_seconds(site->time.max),
                     page_integer(site->time.max_rank), page_number((double)site->calls),
                     page_number((double)site->bytes));
    }
    return page_table(
        "Call:timer|From:text|At:text|Time:seconds|Maximum:seconds|On rank:rank|Calls:count|Bytes:bytes",
        rows, 3, count - kept);
}

/* Row by row, each cell's messages, and its bytes if there are any messages. */
static json_object *matrix_data(const struct traffic_summary *traffic)
{
    json_object *bins = json_object_new_array(), *cells = json_object_new_array();
    for (uint32_t from = 0; from < traffic->side; from++) {
        PAGE_ADD_ROW(bins, page_integer(from * traffic->ranks_per_cell),
                     page_integer(MIN((from + 1) * traffic->ranks_per_cell, traffic->world_size) - 1));
        for (uint32_t to = 0; to < traffic->side; to++) {
            const struct transfers *cell = &traffic->cells[from * traffic->side + to];
            json_object_array_add(cells, page_number((double)cell->count));
            if (cell->count)
                json_object_array_add(cells, page_number((double)cell->bytes));
        }
    }
    return PAGE_OBJECT({"bins", bins}, {"cells", cells});
}

json_object *page_matrix(struct page *page)
{
    bool may_have_messages = page->model->run->format != RUN_NATIVE && page->report.workload.uses_mpi;
    for (uint32_t i = 0; i < page->model->rank_count; i++)
        may_have_messages |= page->model->ranks[i].messages_sent > 0;
    if (!may_have_messages)
        return NULL;
    GError *error = NULL;
    struct traffic_summary *traffic = traffic_analyse(page->model, page->filter, LARGEST_SIDE, &error);
    if (!traffic)
        return page_fail(page, error);
    json_object *data = traffic->pair_count ? matrix_data(traffic) : NULL;
    traffic_free(traffic);
    return data;
}
