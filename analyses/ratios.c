#include "analyses/ratios.h"

#include <math.h>
#include <string.h>

#define INSTRUCTIONS "PAPI_TOT_INS INSTRUCTIONS PERF_COUNT_HW_INSTRUCTIONS"
#define CYCLES "PAPI_TOT_CYC CYCLES CPU-CYCLES PERF_COUNT_HW_CPU_CYCLES"

/* Each side lists the counters that will do; NULL is time, in microseconds. */
static const struct {
    const char *key, *title, *above, *below;
    double scale;
    bool is_share;
} known[] = {
    {"instructions_per_cycle", "IPC", INSTRUCTIONS, CYCLES, 1, false},
    {"gigahertz", "GHz", CYCLES, NULL, 1e-3, false},
    {"flops_per_second", "FLOP/s", "PAPI_FP_OPS PAPI_DP_OPS PAPI_SP_OPS", NULL, 1e6, false},
    {"stalled_cycles", "stalled", "PAPI_RES_STL", CYCLES, 1, true},
    {"l1_miss_rate", "L1 misses", "PAPI_L1_DCM", "PAPI_L1_DCA PAPI_LST_INS", 1, true},
    {"l2_miss_rate", "L2 misses", "PAPI_L2_TCM PAPI_L2_DCM", "PAPI_L2_TCA PAPI_L2_DCA", 1, true},
    {"l3_miss_rate", "L3 misses", "PAPI_L3_TCM CACHE-MISSES", "PAPI_L3_TCA CACHE-REFERENCES", 1, true},
    {"l1_misses_per_1000_instructions", "L1 MPKI", "PAPI_L1_DCM", INSTRUCTIONS, 1e3, false},
    {"l2_misses_per_1000_instructions", "L2 MPKI", "PAPI_L2_TCM PAPI_L2_DCM", INSTRUCTIONS, 1e3, false},
    {"l3_misses_per_1000_instructions", "L3 MPKI", "PAPI_L3_TCM CACHE-MISSES", INSTRUCTIONS, 1e3, false},
    {"branch_miss_rate", "mispredicted", "PAPI_BR_MSP BRANCH-MISSES", "PAPI_BR_CN PAPI_BR_INS BRANCHES", 1,
     true},
    {"cpu_share", "on CPU", "CPU_TIME", NULL, 1, true},
};

/* A counter goes by what follows its component, as in "perf::CYCLES". */
static uint32_t find_counter(const struct model *model, const char *names)
{
    g_auto(GStrv) wanted = g_strsplit(names, " ", 0);
    for (char **name = wanted; *name; name++) {
        for (uint32_t i = 0; i < model->counter_count; i++) {
            const char *component_end = g_strrstr(model->counters[i], "::");
            if (g_ascii_strcasecmp(component_end ? component_end + 2 : model->counters[i], *name) == 0)
                return i;
        }
    }
    return MODEL_NONE;
}

GArray *ratios_available(const struct model *model)
{
    GArray *ratios = g_array_new(FALSE, FALSE, sizeof(struct ratio));
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
        struct ratio ratio = {known[i].key,
                              known[i].title,
                              known[i].is_share,
                              find_counter(model, known[i].above),
                              known[i].below ? find_counter(model, known[i].below) : MODEL_NONE,
                              known[i].scale};
        if (ratio.above != MODEL_NONE && (known[i].below ? ratio.below != MODEL_NONE : model->has_time))
            g_array_append_val(ratios, ratio);
    }
    return ratios;
}

double ratio_value(const struct ratio *ratio, const struct model_timer *timer)
{
    double below =
        ratio->below == MODEL_NONE ? timer->exclusive.sum : timer->counters[ratio->below].exclusive;
    return below > 0 ? ratio->scale * timer->counters[ratio->above].exclusive / below : NAN;
}
