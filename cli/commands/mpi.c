#include "views/mpi/mpi.h"
#include "cli/commands/command.h"
#include "views/coverage.h"

static gboolean only_matrix;

static const GOptionEntry options[] = {
    {"matrix", 0, 0, G_OPTION_ARG_NONE, &only_matrix,
     "Show only the matrix of point-to-point messages; with --csv or --json, every pair", NULL},
    {0},
};

static bool show_mpi(struct invocation *call, GError **error)
{
    struct output *out = &call->out;
    if (out->format != OUTPUT_TEXT && (only_matrix || g_strcmp0(out->table_key, "matrix") == 0)) {
        struct run *run = invocation_run(call, error);
        if (!run || !view_pairs(out, run, &call->filter, error))
            return false;
        view_pauses_of_run(out, run, &call->filter);
        return true;
    }

    const struct model *model = invocation_model(call, error);
    struct traffic_summary *traffic =
        model ? traffic_analyse(model, &call->filter, matrix_largest_side(out, only_matrix), error) : NULL;
    if (!traffic)
        return false;
    output_main_table(out, model->run->format == RUN_NATIVE ? "call_sites" : "functions");
    if (only_matrix) {
        if (problems_leave_gaps(model->run->problems))
            output_line(out, STYLE_WARNING, "This matrix is incomplete: some ranks or files are missing.");
        view_matrix(out, model, traffic);
    } else if (view_mpi_time(out, model, traffic, &call->order) || traffic->pair_count) {
        view_traffic(out, model, traffic);
        view_matrix(out, model, traffic);
    }
    view_coverage(out, model);
    traffic_free(traffic);
    return true;
}

const struct command command_mpi = {
    .arguments = "[DIR]",
    .summary = "Show time in MPI, call sites, message sizes and the matrix",
    .description = "Shows the time in MPI by rank, function and call site, the sizes of messages,\n"
                   "traffic within and between hosts, and who sent how much to whom. The tables of\n"
                   "--json and --table are ranks, functions, call_sites, site_sizes, traffic, sizes\n"
                   "and busiest_pairs; --csv prints call_sites. --matrix --csv prints\n"
                   "from,to,messages,bytes for every pair of world ranks.",
    .takes = TAKES_COMMON,
    .options = options,
    .run = show_mpi,
};
