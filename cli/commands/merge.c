#include "cli/commands/command.h"
#include "reader/team/team.h"
#include "views/export/archive_write.h"
#include "views/output/destination.h"

#include <unistd.h>

static char *output_path;
static gboolean without_traces;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output_path, "The archive to write; - for stdout", "FILE"},
    {"no-traces", 0, 0, G_OPTION_ARG_NONE, &without_traces, "Leave the trace files out", NULL},
    {0},
};

static bool open_output(struct destination *destination, GError **error)
{
    if (!output_path || !*output_path)
        return command_fail(error, "name the archive with -o FILE");
    if (g_str_equal(output_path, "-") && isatty(STDOUT_FILENO))
        return command_fail(error, "an archive is not for a terminal: name a file with -o");
    return destination_open(destination, output_path, error);
}

static bool merge(struct invocation *call, GError **error)
{
    team_join();
    struct destination destination = {0};
    bool opened = team_agree(team_place() > 0 || open_output(&destination, error), error);
    bool whole = opened && invocation_run(call, error) &&
                 archive_write(call->run, !without_traces, destination.file, error);
    team_leave();
    return opened && destination_close(&destination, whole, error);
}

const struct command command_merge = {
    .arguments = "-o FILE [DIR]",
    .summary = "Pack a run into one compressed file",
    .description = "Packs a run, with each rank's data and trace, into one compressed file, which\n"
                   "every command takes in place of DIR. `tar --zstd -xf FILE` gives the files\n"
                   "back. Under mpirun, each process reads and compresses its share.",
    .takes = TAKES_RUN,
    .options = options,
    .run = merge,
};
