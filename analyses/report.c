#include "analyses/report.h"

static struct spread peak_memory(const struct model *model)
{
    struct spread memory = {0};
    for (uint32_t i = 0; i < model->rank_count; i++) {
        double bytes = 1024.0 * model->ranks[i].peak_memory_kib;
        if (bytes == 0)
            continue;
        memory.min = memory.ranks++ ? MIN(memory.min, bytes) : bytes;
        memory.sum += bytes;
        if (bytes > memory.max) {
            memory.max = bytes;
            memory.max_rank = model->ranks[i].rank;
        }
    }
    memory.mean = memory.sum / MAX(memory.ranks, 1);
    return memory;
}

struct report report_make(const struct model *model)
{
    struct report report = {.model = model, .workload = workload_measure(model)};
    report.placement = placement_examine(model, &report.workload);
    report.endings = endings_group(model);
    report.findings = findings_collect(model, &report.workload, &report.placement);
    report.trust = trust_assess(model);
    report.peak_memory = peak_memory(model);
    return report;
}

void report_clear(struct report *report)
{
    trust_clear(&report->trust);
    g_array_unref(report->findings);
    g_array_unref(report->endings);
    placement_clear(&report->placement);
    workload_clear(&report->workload);
}
