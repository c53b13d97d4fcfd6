/* What the text report says in prose, for programs. */
#include "views/output/table.h"
#include "views/report/report.h"

#include <math.h>

static json_object *json_ranks(const GArray *ranks)
{
    return json_numbers((const uint32_t *)ranks->data, ranks->len);
}

static json_object *json_run(const struct report *report)
{
    const struct model *model = report->model;
    const struct run *run = model->run;
    json_object *object = json_object_new_object();
    json_object_object_add(object, "path", json_text(run->path));
    json_object_object_add(object, "number", json_object_new_int64(run->number));
    json_object_object_add(object, "command", json_text(model->command));
    json_object_object_add(object, "ranks", json_object_new_int64(model->rank_count));
    json_object_object_add(object, "world_size",
                           json_number(run->world_size ? (double)run->world_size : NAN));
    json_object_object_add(object, "threads", json_object_new_uint64(model->thread_count));
    json_object_object_add(object, "hosts", json_object_new_int64(model->host_count));
    json_object_object_add(object, "wall_seconds", json_seconds(model->has_time ? model->wall : NAN));
    json_object_object_add(object, "runtime_seconds",
                           json_seconds(model->has_time ? report->workload.runtime : NAN));
    json_object_object_add(object, "ending",
                           json_text(g_array_index(report->endings, struct ending_group, 0).ending.kind));
    json_object_object_add(object, "peak_memory_bytes",
                           json_number(report->peak_memory.ranks ? report->peak_memory.max : NAN));
    json_object_object_add(object, "complete", json_object_new_boolean(report->trust.complete));
    return object;
}

static json_object *json_ending(const struct model *model, const struct ending_group *group)
{
    json_object *object = json_object_new_object(), *stack = json_object_new_array();
    g_autofree char *text = ending_group_describe(model, group);
    for (uint32_t i = 1; i < group->thread->stack_depth; i++) {
        json_object *frame = json_object_new_object();
        json_object_object_add(frame, "name", json_text(model->timers[group->thread->stack[i].timer].name));
        json_object_object_add(frame, "seconds", json_seconds(group->thread->stack[i].elapsed));
        json_object_array_add(stack, frame);
    }
    json_object_object_add(object, "kind", json_text(group->ending.kind));
    json_object_object_add(object, "status", json_object_new_int(group->status));
    json_object_object_add(object, "text", json_text(text));
    json_object_object_add(object, "ranks", json_ranks(group->ranks));
    json_object_object_add(object, "main_thread", json_object_new_boolean(!group->other_threads));
    json_object_object_add(object, "stack", stack);
    return object;
}

static json_object *json_efficiency(const struct efficiency *efficiency)
{
    json_object *object = json_object_new_object();
    json_object_object_add(object, "parallel", json_number(efficiency->parallel));
    json_object_object_add(object, "load_balance", json_number(efficiency->load_balance));
    json_object_object_add(object, "communication", json_number(efficiency->communication));
    return object;
}

static json_object *json_efficiencies(const struct workload *workload)
{
    json_object *object = json_efficiency(&workload->overall);
    json_object_object_add(object, "hybrid", json_object_new_boolean(workload->hybrid));
    json_object_object_add(object, "mpi", json_efficiency(&workload->mpi));
    json_object_object_add(object, "threads", json_efficiency(&workload->threads));
    return object;
}

static json_object *json_trust(const struct report *report)
{
    const struct trust *trust = &report->trust;
    json_object *object = json_object_new_object(), *notes = json_object_new_array(),
                *warnings = json_object_new_array();
    for (guint i = 0; i < trust->notes->len; i++) {
        const struct trust_note *note = &g_array_index(trust->notes, struct trust_note, i);
        json_object *item = json_object_new_object();
        json_object_object_add(item, "kind", json_text(note->kind));
        json_object_object_add(item, "serious", json_object_new_boolean(note->serious));
        json_object_object_add(item, "text", json_text(note->text));
        json_object_array_add(notes, item);
    }
    for (uint32_t i = 0; i < report->model->warning_count; i++)
        json_object_array_add(warnings, json_text(report->model->warnings[i].text));
    json_object_object_add(object, "overhead_seconds", json_seconds(trust->overhead));
    json_object_object_add(object, "overhead_share", json_number(trust->overhead_share));
    json_object_object_add(object, "estimated_timers", json_object_new_int64(trust->estimated_timers));
    json_object_object_add(object, "folded_timers", json_object_new_int64(trust->folded_timers));
    json_object_object_add(object, "warnings", warnings);
    json_object_object_add(object, "notes", notes);
    return object;
}

static void print_findings(struct output *out, const GArray *findings)
{
    static const struct column columns[] = {
        {"kind", NULL, COLUMN_TEXT, 0},   {"seconds", NULL, COLUMN_TIME, 0},
        {"share", NULL, COLUMN_SHARE, 0}, {"text", NULL, COLUMN_TEXT, 0},
        {"advice", NULL, COLUMN_TEXT, 0}, {"ranks", NULL, COLUMN_TEXT, 0},
        {"name", NULL, COLUMN_NAME, 0},   {"host", NULL, COLUMN_TEXT, 0},
        {"call", NULL, COLUMN_NAME, 0},   {"caller", NULL, COLUMN_NAME, 0},
        {"file", NULL, COLUMN_TEXT, 0},   {"line", NULL, COLUMN_INTEGER, 0},
    };
    struct table *table = table_open(out, "findings", columns, G_N_ELEMENTS(columns));
    for (guint i = 0; i < findings->len; i++) {
        const struct finding *finding = &g_array_index(findings, struct finding, i);
        const struct model_place *site = finding->site;
        g_autofree char *ranks =
            number_list_text((const uint32_t *)finding->ranks->data, finding->ranks->len, SIZE_MAX);
        table_text(table, finding->kind);
        table_number(table, finding->saving);
        table_number(table, finding->share);
        table_text(table, finding->text);
        table_text(table, finding->advice);
        table_text(table, finding->ranks->len ? ranks : NULL);
        table_text(table, finding->name);
        table_text(table, finding->host);
        table_text(table, finding->call);
        table_text(table, site ? site->function : NULL);
        table_text(table, site && site->line ? site->file : NULL);
        table_number(table, site && site->line ? (double)site->line : NAN);
    }
    table_close(table);
}

void view_report_data(struct output *out, const struct report *report)
{
    json_object *endings = json_object_new_array();
    for (guint i = 0; i < report->endings->len; i++)
        json_object_array_add(
            endings, json_ending(report->model, &g_array_index(report->endings, struct ending_group, i)));
    output_member(out, "run", json_run(report));
    output_member(out, "endings", endings);
    print_findings(out, report->findings);
    output_member(out, "efficiency", report->model->has_time ? json_efficiencies(&report->workload) : NULL);
    output_member(out, "trust", json_trust(report));
}
