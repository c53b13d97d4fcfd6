/* tau_treemerge.pl */
#include "cli/converters/converter.h"
#include "views/export/export.h"

static char *trace_path, *edf_path;
static int fan_in;

static const GOptionEntry options[] = {
    {"trace", 'm', 0, G_OPTION_ARG_FILENAME, &trace_path, "The merged trace; by default tau.trc", "FILE"},
    {"edf", 'e', 0, G_OPTION_ARG_FILENAME, &edf_path, "Its definitions; by default tau.edf", "FILE"},
    {"fan-in", 'n', 0, G_OPTION_ARG_INT, &fan_in, "Has no effect: all threads are merged at once", "N"},
    {0},
};

int main(int argc, char **argv)
{
    GError *error = NULL;
    struct run *run = NULL;
    if (converter_read_options(&argc, &argv, NULL,
                               "Writes the newest trace in this folder as one file in TAU's format.", options,
                               &error) &&
        (argc == 1 || read_fail(&error, "unexpected argument '%s'; run it in the trace's folder", argv[1])))
        run = converter_open_run(".", &error);
    if (run)
        export_tau_trace_merged(run, trace_path ? trace_path : "tau.trc", edf_path ? edf_path : "tau.edf",
                                &error);
    return converter_finish(run, error);
}
