/* The tables that come straight from the model. */
#include "analyses/files.h"
#include "analyses/ratios.h"
#include "views/html/page.h"
#include "views/report/report.h"

#include <math.h>

enum { MOST_TIMERS = 5000, MOST_ROWS = 500, MOST_COUNTER_CELLS = 20000 };

static void add_spread(json_object *row, const struct model *model, const struct spread *spread)
{
    if (model->rank_count == 1)
        return;
    json_object_array_add(row, page_seconds(spread->min));
    json_object_array_add(row, page_seconds(spread->max));
    json_object_array_add(row, page_integer(spread->max_rank));
}

static const char *spread_columns(const struct model *model)
{
    return model->rank_count == 1 ? "" : "|Minimum:seconds|Maximum:seconds|On rank:rank";
}

static void add_counter_columns(GString *columns, const struct model *model, const GArray *ratios)
{
    for (uint32_t i = 0; i < model->counter_count; i++) {
        g_autofree char *name = g_strdelimit(text_cut(model->counters[i], 40), "|", ' ');
        g_string_append_printf(columns, "|%s:count", name);
    }
    for (guint i = 0; i < ratios->len; i++) {
        const struct ratio *ratio = &g_array_index(ratios, struct ratio, i);
        g_string_append_printf(columns, "|%s:%s", ratio->title, ratio->is_share ? "share" : "count");
    }
}

static json_object *timer_row(struct page *page, const struct model_timer *timer, double total,
                              const GArray *ratios)
{
    const struct model *model = page->model;
    json_object *row =
        PAGE_ARRAY(page_name(page, timer->name, timer->flags),
                   page_number(timer->flags & TIMER_ASYNC ? NAN : timer->exclusive.sum / total),
                   page_seconds(timer->exclusive.mean));
    add_spread(row, model, &timer->exclusive);
    json_object_array_add(row, page_seconds(timer->inclusive.mean));
    json_object_array_add(row, page_number((double)timer->calls));
    json_object_array_add(row, page_seconds(timer->inclusive.sum / (double)timer->calls));
    for (uint32_t i = 0; i < model->counter_count; i++)
        json_object_array_add(row, page_number(timer->counters[i].exclusive));
    for (guint i = 0; i < ratios->len; i++)
        json_object_array_add(row, page_number(ratio_value(&g_array_index(ratios, struct ratio, i), timer)));
    if (timer->marks & MARK_ESTIMATED)
        json_object_array_add(row, page_integer(1));
    return row;
}

json_object *page_timers(struct page *page)
{
    const struct model *model = page->model;
    g_autofree struct sortable *timers = g_new(struct sortable, model->timer_count);
    size_t count = 0;
    /* Inclusive time decides which are kept, so that main is. */
    for (const struct model_timer *timer = model->timers; timer < model->timers + model->timer_count; timer++)
        if (timer->selected && (timer->calls || timer->inclusive.sum > 0))
            timers[count++] = (struct sortable){timer, timer->name, {timer->inclusive.sum}};
    size_t kept =
        page_keep_largest(timers, count, MIN(MOST_TIMERS, MOST_COUNTER_CELLS / (model->counter_count + 1)));
    for (size_t i = 0; i < kept; i++)
        timers[i] = sortable_timer(timers[i].item);
    order_sort(page->order, timers, kept);
    kept = order_limit(page->order, kept, 0);

    g_autoptr(GArray) ratios = ratios_available(model);
    g_autoptr(GString) columns = g_string_new("Timer:timer|Share:share|Exclusive:seconds");
    g_string_append_printf(columns, "%s|Inclusive:seconds|Calls:count|Per call:seconds",
                           spread_columns(model));
    add_counter_columns(columns, model, ratios);
    json_object *rows = json_object_new_array();
    double total = workload_thread_time(model);
    for (size_t i = 0; i < kept; i++)
        json_object_array_add(rows, timer_row(page, timers[i].item, total, ratios));
    return page_table(columns->str, rows, page->order->asked ? -1 : 2, count - kept);
}

json_object *page_functions(struct page *page)
{
    const struct model *model = page->model;
    g_autofree struct sortable *functions = g_new(struct sortable, model->function_count);
    size_t count = 0;
    double total = workload_sampled_time(model);
    for (uint32_t i = 0; i < model->function_count; i++) {
        const struct model_function *function = &model->functions[i];
        if (!function->waiting && filter_takes_timer(page->filter, function->name, "TAU_SAMPLE"))
            functions[count++] = (struct sortable){function, function->name, {function->time.sum}};
    }
    size_t kept = page_keep_largest(functions, count, MOST_ROWS);
    json_object *rows = json_object_new_array();
    for (size_t i = 0; i < kept; i++) {
        const struct model_function *function = functions[i].item;
        json_object *row =
            PAGE_ARRAY(page_name(page, function->name, 0), page_number(function->time.sum / total),
                       page_seconds(function->time.mean));
        add_spread(row, model, &function->time);
        json_object_array_add(row, page_number((double)function->samples));
        json_object_array_add(row, page_text(page, text_file_name(function->module)));
        json_object_array_add(rows, row);
    }
    g_autofree char *columns = g_strconcat("Function:timer|Share:share|CPU time:seconds",
                                           spread_columns(model), "|Samples:count|Module:text", NULL);
    return page_table(columns, rows, 2, count - kept);
}

json_object *page_files(struct page *page)
{
    g_autoptr(GArray) files = files_list(page->model);
    json_object *rows = json_object_new_array();
    for (guint i = 0; i < MIN(files->len, MOST_ROWS); i++) {
        const struct file_use *file = &g_array_index(files, struct file_use, i);
        PAGE_ADD_ROW(rows, page_text(page, file->path), page_seconds(file->time),
                     page_number((double)file->reads), page_number((double)file->bytes_read),
                     page_number((double)file->writes), page_number((double)file->bytes_written));
    }
    return page_table("File:text|Time:seconds|Reads:count|Read:bytes|Writes:count|Written:bytes", rows, 1,
                      files->len - json_object_array_length(rows));
}

json_object *page_events(struct page *page)
{
    const struct model *model = page->model;
    g_autofree struct sortable *events = g_new(struct sortable, model->event_count);
    for (uint32_t i = 0; i < model->event_count; i++)
        events[i] = (struct sortable){
            &model->events[i], model->events[i].name, {(double)model->events[i].moments.count}};
    size_t kept = page_keep_largest(events, model->event_count, MOST_ROWS);
    json_object *rows = json_object_new_array();
    for (size_t i = 0; i < kept; i++) {
        const struct profile_moments *moments = &((const struct model_event *)events[i].item)->moments;
        PAGE_ADD_ROW(rows, page_text(page, events[i].name), page_number((double)moments->count),
                     page_number(moments->mean), page_number(moments->min), page_number(moments->max),
                     page_number(sqrt(fmax(moments->scatter, 0) / (double)moments->count)));
    }
    return page_table("Event:text|Count:count|Mean:count|Minimum:count|Maximum:count|Deviation:count", rows,
                      1, model->event_count - kept);
}
