#include "views/waits/waits.h"
#include "cli/commands/command.h"
#include "views/coverage.h"

static bool show_waits(struct invocation *call, GError **error)
{
    struct run *run = invocation_run(call, error);
    /* The filters choose what is shown: a wait's cause may lie on any rank. */
    struct trace *trace = run ? trace_open(run, NULL, error) : NULL;
    struct waits *waits = trace ? waits_analyse(trace, error) : NULL;
    bool is_done = waits;
    if (is_done) {
        view_waits(&call->out, waits, &call->filter, &call->order);
        view_pauses_of_run(&call->out, run, NULL);
    }
    waits_free(waits);
    trace_close(trace);
    return is_done;
}

const struct command command_waits = {
    .arguments = "[DIR]",
    .summary = "Show who waited for whom, from a trace",
    .description = "Finds the waiting in a trace's MPI calls, the rank and timer that caused it,\n"
                   "and the critical path. Record the trace with `tarry run --trace`. The tables of\n"
                   "--json and --table are waits, states, sites, causes, critical_path and ranks.",
    .takes = TAKES_COMMON,
    .run = show_waits,
};
