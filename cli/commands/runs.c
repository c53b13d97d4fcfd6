#include "views/runs.h"
#include "cli/commands/command.h"

static bool list_runs(struct invocation *call, GError **error)
{
    g_autoptr(GPtrArray) runs = run_open_all(call->paths[0], error);
    if (!runs)
        return false;
    runs_print(&call->out, runs);
    for (guint i = 0; i < runs->len; i++) {
        const struct run *run = runs->pdata[i];
        g_autofree char *title = g_strdup_printf("tarry runs: run %u", run->number);
        problems_print(run->problems, title);
    }
    return true;
}

const struct command command_runs = {
    .arguments = "[DIR]",
    .summary = "List the runs in a folder",
    .description = "Lists the runs in a folder, oldest first. Other commands take the newest,\n"
                   "or the one that --run N names.",
    .takes = TAKES_FORMAT,
    .run = list_runs,
};
