#include "views/html/html.h"
#include "cli/commands/command.h"
#include "views/output/destination.h"

#define USUAL_PATH "tarry.html"

static const double LATEST = 1e9; /* seconds */

static char *output_path, *from, *to;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output_path,
     "The file to write: " USUAL_PATH " by default, - for stdout", "FILE"},
    {"from", 0, 0, G_OPTION_ARG_FILENAME, &from, "Begin the timeline this far into the trace", "SECONDS"},
    {"to", 0, 0, G_OPTION_ARG_FILENAME, &to, "End the timeline here", "SECONDS"},
    {0},
};

static bool read_moment(const char *option, const char *text, double *seconds, GError **error)
{
    return command_read_real(option, text, "s", LATEST, "seconds since the start, such as 1.5", seconds,
                             error);
}

static bool html(struct invocation *call, GError **error)
{
    double first = 0, last = LATEST;
    if (!read_moment("--from", from, &first, error) || !read_moment("--to", to, &last, error))
        return false;
    struct time_window window = {(int64_t)(first * 1e9), (int64_t)(last * 1e9)};
    if (window.from >= window.to)
        return command_fail(error, "--to must be later than --from");
    const char *path = output_path ? output_path : USUAL_PATH;
    struct destination destination;
    if (!invocation_model(call, error) || !destination_open(&destination, path, error))
        return false;
    bool whole = html_write(destination.file, call->model, &call->filter, &call->order, window, error);
    if (!destination_close(&destination, whole, error))
        return false;
    if (!output_path)
        output_line(&call->out, STYLE_PLAIN, "Wrote %s", path);
    return true;
}

const struct command command_html = {
    .arguments = "[-o FILE] [DIR]",
    .summary = "Write one web page with all of a run",
    .description = "Writes one web page that needs no server and no network: findings, timers,\n"
                   "a flame graph, ranks by timers, messages, placement and, where the run has\n"
                   "them, its timeline, flow graphs and pipeline frames.",
    .takes = TAKES_RUN | TAKES_FILTERS | TAKES_ORDER,
    .options = options,
    .run = html,
};
