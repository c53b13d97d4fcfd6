/* The run, its findings and its efficiencies. */
#include "views/html/page.h"

enum { MOST_ENDINGS = 8, MOST_NOTES = 20 };

static void add_fact(json_object *facts, const char *name, const char *value)
{
    PAGE_ADD_ROW(facts, json_text(name), json_text(value));
}

static const struct ending_group *ending_at(const struct page *page, guint index)
{
    return &g_array_index(page->report.endings, struct ending_group, index);
}

json_object *page_run(struct page *page)
{
    const struct model *model = page->model;
    json_object *facts = json_object_new_array();
    g_autofree char *ranks = g_strconcat(text_count(model->rank_count).text,
                                         model->rank_count < model->run->world_size ? " of " : NULL,
                                         text_count(model->run->world_size).text, NULL);
    add_fact(facts, "Ranks", ranks);
    add_fact(facts, "Threads", text_count(model->thread_count).text);
    if (*model->ranks[0].host)
        add_fact(facts, "Hosts", text_count(model->host_count).text);
    if (model->has_time)
        add_fact(facts, "Wall time", text_time(model->wall).text);
    if (page->report.peak_memory.ranks)
        add_fact(facts, "Peak memory", text_bytes(page->report.peak_memory.max).text);
    g_autoptr(GDateTime) start = g_date_time_new_from_unix_local(model->run->start_ns / 1000000000);
    if (start && model->run->start_ns) {
        g_autofree char *text = g_date_time_format(start, "%F %R");
        add_fact(facts, "Started", text);
    }
    if (model->run->format == RUN_NATIVE)
        add_fact(facts, "Ending", ending_at(page, 0)->ending.kind);
    return PAGE_OBJECT({"command", page_text(page, *model->command ? model->command : model->run->path)},
                       {"facts", facts});
}

static void add_efficiency(json_object *list, const char *name, double value, const char *meaning)
{
    PAGE_ADD_ROW(list, json_text(name), page_number(value), json_text(meaning));
}

json_object *page_efficiencies(struct page *page)
{
    const struct workload *workload = &page->report.workload;
    if (!page->model->has_time || (page->model->rank_count == 1 && !workload->hybrid))
        return NULL;
    json_object *list = json_object_new_array();
    add_efficiency(list, "Parallel", workload->overall.parallel,
                   "Mean useful time over the runtime: load balance times communication");
    add_efficiency(list, "Load balance", workload->overall.load_balance, "Mean useful time over the largest");
    add_efficiency(list, "Communication", workload->overall.communication,
                   "The largest useful time over the runtime");
    if (workload->hybrid && workload->uses_mpi) {
        add_efficiency(list, "Parallel, of MPI", workload->mpi.parallel, "Time outside MPI over the runtime");
        add_efficiency(list, "Parallel, of threads", workload->threads.parallel,
                       "Parallel efficiency over that of MPI: POP's multiplicative form");
    }
    return list;
}

static json_object *warnings_and_notes(struct page *page, json_object *notes)
{
    json_object *warnings = json_object_new_array();
    for (guint i = 0; ending_at(page, 0)->ending.gravity && i < MIN(page->report.endings->len, MOST_ENDINGS);
         i++) {
        g_autofree char *text = ending_group_describe(page->model, ending_at(page, i));
        json_object_array_add(warnings, page_sentence(page, "%c%s.", g_ascii_toupper(*text), text + 1));
    }
    const GArray *trust = page->report.trust.notes;
    for (guint i = 0; i < MIN(trust->len, MOST_NOTES); i++) {
        const struct trust_note *note = &g_array_index(trust, struct trust_note, i);
        json_object_array_add(note->serious ? warnings : notes, page_sentence(page, "%s", note->text));
    }
    return warnings;
}

json_object *page_findings(struct page *page)
{
    json_object *list = json_object_new_array(), *notes = json_object_new_array();
    for (guint i = 0; i < page->report.findings->len; i++) {
        const struct finding *finding = &g_array_index(page->report.findings, struct finding, i);
        PAGE_ADD_ROW(list, page_seconds(finding->saving), page_sentence(page, "%s", finding->text),
                     json_text(finding->advice));
    }
    return PAGE_OBJECT({"list", list}, {"warnings", warnings_and_notes(page, notes)}, {"notes", notes},
                       {"verdict", json_text(findings_verdict(page->model, page->report.findings))});
}
