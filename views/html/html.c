#include "views/html/page.h"

static void add(struct page *page, const char *key, json_object *part)
{
    if (part)
        json_object_object_add(page->data, key, part);
}

bool html_write(FILE *file, const struct model *model, const struct filter *filter, const struct order *order,
                struct time_window window, GError **error)
{
    struct page page = {.model = model,
                        .filter = filter,
                        .order = order,
                        .report = report_make(model),
                        .may_have_flows = model->run->format == RUN_NATIVE,
                        .data = json_object_new_object(),
                        .names = json_object_new_array(),
                        .name_ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    /* What comes early has first claim on the distinct colours, and on the room for text. */
    add(&page, "names", page.names);
    add(&page, "hasTime", json_object_new_boolean(model->has_time));
    add(&page, "run", page_run(&page));
    add(&page, "efficiencies", page_efficiencies(&page));
    add(&page, "ranks", page_ranks(&page));
    add(&page, "matrix", page_matrix(&page));
    add(&page, "placement", page_placement(&page));
    if (page.may_have_flows) {
        add(&page, "graphs", page_graphs(&page));
        add(&page, "frames", page_frames(&page));
    }
    add(&page, "callSites", page_call_sites(&page));
    add(&page, "files", page_files(&page));
    add(&page, "timers", page_timers(&page));
    add(&page, "functions", page_functions(&page));
    add(&page, "events", page_events(&page));
    add(&page, "flame", page_flame(&page));
    add(&page, "timeline", page_timeline(&page, window));
    add(&page, "findings", page_findings(&page));
    if (page.error)
        g_propagate_error(error, page.error);
    else
        page_write(file, page.data);
    json_object_put(page.data);
    g_hash_table_unref(page.name_ids);
    report_clear(&page.report);
    return !page.error;
}
