/* The communication matrix. */
#include "analyses/traffic.h"
#include "views/html/page.h"

enum { LARGEST_SIDE = 256 };

/* Row by row, each cell's messages, and its bytes if there are any messages. */
static void add_matrix(struct json *json, const struct traffic_summary *traffic)
{
    json_begin_object(json, "matrix");
    json_begin_array(json, "bins");
    for (uint32_t from = 0; from < traffic->side; from++)
        JSON_NUMBERS(json, NULL, from * traffic->ranks_per_cell,
                     MIN((from + 1) * traffic->ranks_per_cell, traffic->world_size) - 1);
    json_end_array(json);
    json_begin_array(json, "cells");
    for (size_t i = 0; i < (size_t)traffic->side * traffic->side; i++) {
        json_count(json, NULL, traffic->cells[i].count);
        if (traffic->cells[i].count)
            json_count(json, NULL, traffic->cells[i].bytes);
    }
    json_end_array(json);
    json_end_object(json);
}

void page_matrix(struct page *page)
{
    bool may_have_messages = page->model->run->format != RUN_NATIVE && page->report.workload.uses_mpi;
    for (uint32_t i = 0; i < page->model->rank_count; i++)
        may_have_messages |= page->model->ranks[i].messages_sent > 0;
    if (!may_have_messages)
        return;
    GError *error = NULL;
    struct traffic_summary *traffic = traffic_analyse(page->model, page->filter, LARGEST_SIDE, &error);
    if (!traffic) {
        page_fail(page, error);
        return;
    }
    if (traffic->pair_count)
        add_matrix(page->json, traffic);
    traffic_free(traffic);
}
