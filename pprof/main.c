/* pprof: TAU's report, with TAU's flags. Like TAU's, it fails with status 1. */
#include "pprof/report.h"
#include "reader/support/readable.h"
#include "reader/tau/sheet.h"
#include "tarry.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>

static const char USAGE[] =
    "usage: pprof [-c|-b|-m|-t|-e|-i|-v] [-r] [-s] [-n K] [-f PREFIX] [-p] [-a] [-l] [-d] [-x]\n"
    "             [--run N] [--metric NAME] [NODE...]\n"
    "Prints TAU's tables for the profiles in $PROFILEDIR, or in the current folder.\n"
    "  -t         sort by inclusive time (the default)\n"
    "  -m         sort by exclusive time\n"
    "  -c         sort by calls\n"
    "  -b         sort by calls made\n"
    "  -e         sort by exclusive time per call\n"
    "  -i         sort by inclusive time per call\n"
    "  -v         sort by standard deviation of exclusive time\n"
    "  -r         sort in ascending order\n"
    "  -s         print only the summaries\n"
    "  -x         add summaries of the minimum and the maximum\n"
    "  -n K       print the first K timers, and the sum of the others\n"
    "  -p         print times in plain milliseconds\n"
    "  -a         keep source locations in names\n"
    "  -l         list the timers' names\n"
    "  -d         print the dump format\n"
    "  -f PREFIX  read PREFIX.N.C.T; or one file, a folder or an archive\n"
    "  --run N    read run N of `tarry runs`; by default the newest\n"
    "  --metric NAME\n"
    "             of several metrics, show this one\n"
    "  NODE...    read only these nodes, in this order\n";

struct request {
    struct tau_options options;
    const char *file; /* of -f */
    unsigned run_number;
    GArray *nodes;
};

G_GNUC_NORETURN static void refuse(const char *what, const char *text)
{
    g_autofree char *printable = text_printable(text);
    fprintf(stderr, "pprof: '%s' is %s\n%s", printable, what, USAGE);
    exit(EXIT_FAILURE);
}

static uint32_t number_from(const char *text, guint64 least, const char *complaint)
{
    guint64 number;
    if (!g_ascii_string_to_unsigned(text, 10, least, G_MAXINT, &number, NULL))
        refuse(complaint, text);
    return (uint32_t)number;
}

static void read_flag(struct request *request, int flag)
{
    static const char sorts[] = "tmcbeiv"; /* in the order of enum tau_sort */
    struct tau_options *options = &request->options;
    const struct {
        char flag;
        bool *value;
    } switches[] = {
        {'r', &options->ascending},      {'s', &options->summary_only}, {'p', &options->plain_milliseconds},
        {'a', &options->keep_locations}, {'l', &options->list},         {'d', &options->dump},
        {'x', &options->extremes}};
    for (size_t i = 0; i < G_N_ELEMENTS(switches); i++)
        *switches[i].value |= flag == switches[i].flag;
    if (strchr(sorts, flag)) {
        options->sort = (enum tau_sort)(strchr(sorts, flag) - sorts);
    } else if (flag == 'n') {
        options->most_rows = number_from(optarg, 0, "no number of rows");
    } else if (flag == 'f') {
        request->file = optarg;
    } else if (flag == 'M') {
        options->metric = optarg;
    } else if (flag == 'R') {
        request->run_number = number_from(optarg, 1, "no number of a run");
    } else if (flag == 'h' || flag == 'V') {
        fputs(flag == 'h' ? USAGE : "pprof (Tarry) " TARRY_VERSION "\n", stdout);
        exit(EXIT_SUCCESS);
    } else if (flag == '?') {
        fputs(USAGE, stderr);
        exit(EXIT_FAILURE);
    }
}

static void read_arguments(struct request *request, int argc, char **argv)
{
    static const struct option long_options[] = {{"run", required_argument, NULL, 'R'},
                                                 {"metric", required_argument, NULL, 'M'},
                                                 {"help", no_argument, NULL, 'h'},
                                                 {"version", no_argument, NULL, 'V'},
                                                 {NULL, 0, NULL, 0}};
    for (int flag; (flag = getopt_long(argc, argv, "tmcbeivrspaldxhn:f:", long_options, NULL)) != -1;)
        read_flag(request, flag);
    for (int i = optind; i < argc; i++)
        g_array_append_vals(request->nodes, &(uint32_t){number_from(argv[i], 0, "no node number")}, 1);
    request->options.nodes = (void *)request->nodes->data;
    request->options.node_count = request->nodes->len;
}

/* The program's own file may have the prefix as its name. */
static bool has_text_files(const char *prefix)
{
    g_autofree char *first = g_strconcat(prefix, ".0.0.0", NULL);
    return g_file_test(first, G_FILE_TEST_EXISTS);
}

static struct run *open_run(const struct request *request, GError **error)
{
    const char *prefix = request->options.prefix;
    if (!request->file)
        return run_open(NULL, request->run_number, error);
    if (g_file_test(prefix, G_FILE_TEST_EXISTS) && !has_text_files(prefix))
        return run_open(prefix, request->run_number, error);
    g_autofree char *folder = g_path_get_dirname(prefix), *name = g_path_get_basename(prefix);
    return run_open_named(folder, name, request->run_number, error);
}

static bool check_one_metric(const struct run *run, GError **error)
{
    if (run->format != RUN_TAU_TEXT || run->storage->archive || !strchr(run->files->name, '/'))
        return true;
    g_autofree char *folder = g_path_get_dirname(run->files->name);
    return read_fail(
        error, "each metric has its own folder: run pprof in one, such as %s, or give --metric NAME", folder);
}

static bool check_nodes(const struct run *run, const struct tau_options *options, GError **error)
{
    for (size_t i = 0; i < options->node_count; i++) {
        size_t file = 0;
        while (file < run->file_count && run->files[file].rank != options->nodes[i])
            file++;
        if (file == run->file_count)
            return read_fail(error, "node %u has no profile", options->nodes[i]);
    }
    return true;
}

/* Whoever reads only stdout must not take the totals for whole. */
static void mark_bad_files(struct problems *problems)
{
    size_t count, bad = 0;
    const struct problem *list = problems_list(problems, &count);
    while (bad < count && list[bad].kind == PROBLEM_BAD_FILE)
        bad++;
    if (bad)
        printf("\nINCOMPLETE: %s could not be read\n", text_counted(bad, "file").text);
}

static bool report(struct run *run, const struct tau_options *options, GError **error)
{
    if (!check_nodes(run, options, error) || !tau_report(run, options, error))
        return false;
    mark_bad_files(run->problems);
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           read_fail(error, "cannot write the report: %s", g_strerror(errno));
}

int main(int argc, char **argv)
{
    g_autoptr(GArray) nodes = g_array_new(false, false, sizeof(uint32_t));
    struct request request = {.nodes = nodes};
    read_arguments(&request, argc, argv);
    const char *folder = getenv("PROFILEDIR");
    g_autofree char *usual_prefix =
        folder && *folder ? g_strconcat(folder, "/profile", NULL) : g_strdup("profile");
    request.options.prefix = request.file ? request.file : usual_prefix;

    g_autoptr(GError) error = NULL;
    struct run *run = open_run(&request, &error);
    if (!run || (!request.options.metric && !check_one_metric(run, &error))) {
        g_autofree char *prefix = text_printable(request.options.prefix);
        fprintf(stderr, "Error: Could not open %s.0.0.0: %s\n", prefix, error->message);
    } else {
        if (!report(run, &request.options, &error))
            fprintf(stderr, "Error: %s\n", error->message);
        problems_print(run->problems, "pprof");
    }
    run_close(run);
    return error ? EXIT_FAILURE : EXIT_SUCCESS;
}
