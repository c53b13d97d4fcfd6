#include "views/report/phrases.h"

GString *describe_size(const struct report *report)
{
    const struct model *model = report->model;
    GString *text = g_string_new(text_counted(model->rank_count, "rank").text);
    if (model->rank_count < model->run->world_size)
        g_string_append_printf(text, " of %s", text_count(model->run->world_size).text);
    if (model->process_count > model->rank_count)
        g_string_append_printf(text, ", %s processes", text_count(model->process_count).text);
    g_string_append_printf(text, ", %s", text_counted(model->thread_count, "thread").text);
    if (*model->ranks[0].host)
        g_string_append_printf(text, ", %s", text_counted(model->host_count, "host").text);
    if (model->has_time)
        g_string_append_printf(text, ", %s", text_time(model->wall).text);
    return text;
}

void print_endings(struct output *out, const struct report *report, const char *label, guint most)
{
    for (guint i = 0; i < MIN(report->endings->len, most); i++) {
        g_autofree char *text = ending_group_describe(report->model, report_ending(report, i));
        g_autofree char *blanks = g_strnfill(text_width(label), ' ');
        output_item(out, STYLE_BAD, i ? blanks : label, "%s", text);
        if (i + 1 == most && report->endings->len > most)
            output_item(out, STYLE_PLAIN, blanks, "and %s; see `tarry report --json`",
                        text_counted(report->endings->len - most, "more group").text);
    }
}
