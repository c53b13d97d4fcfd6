#include "views/html/page.h"

#include <stdlib.h>

/* What comes early has first claim on the distinct colours, and on the room for text. */
static void write_parts(struct page *page, struct time_window window)
{
    json_begin_object(page->json, NULL);
    json_count(page->json, "version", JSON_VERSION);
    json_flag(page->json, "hasTime", page->model->has_time);
    page_run(page);
    page_efficiencies(page);
    page_ranks(page);
    page_matrix(page);
    page_placement(page);
    if (page->may_have_flows) {
        page_graphs(page);
        page_frames(page);
    }
    page_call_sites(page);
    page_files(page);
    page_timers(page);
    page_functions(page);
    page_events(page);
    page_flame(page);
    page_timeline(page, window);
    page_findings(page);
    page_names(page);
    json_end_object(page->json);
}

/* The data, whose size is bounded, goes to memory first: a run that fails must print nothing. */
bool html_write(FILE *file, const struct model *model, const struct filter *filter, const struct order *order,
                struct time_window window, GError **error)
{
    char *data = NULL;
    size_t size = 0;
    struct json json = {.file = open_memstream(&data, &size), .style = JSON_IN_PAGE};
    if (!json.file)
        g_error("out of memory");
    struct page page = page_make(model, filter, order, &json);
    write_parts(&page, window);
    if (ferror(json.file) || fclose(json.file) != 0)
        g_error("out of memory");
    if (page.error)
        g_propagate_error(error, page.error);
    else
        page_write(file, data);
    free(data);
    page_clear(&page);
    return !page.error;
}
