#include "views/tree.h"
#include "cli/commands/command.h"
#include "views/coverage.h"

/* Text shows a tree of this many paths whole; of a larger one, what takes this share. */
enum { SMALL_TREE = 60 };
static const double USUAL_SHARE = 0.01;

static gboolean inverted;
static char *threshold, *depth;

static const GOptionEntry options[] = {
    {"threshold", 't', 0, G_OPTION_ARG_FILENAME, &threshold,
     "Leave out what takes less of the whole on every rank; 1 for large trees in text, else 0", "PERCENT"},
    {"depth", 'd', 0, G_OPTION_ARG_FILENAME, &depth, "Show N levels beneath the root", "N"},
    {"inverted", 'i', 0, G_OPTION_ARG_NONE, &inverted,
     "Show each timer's exclusive time, and its callers beneath it", NULL},
    {0},
};

static bool print_tree(struct invocation *call, GError **error)
{
    struct tree_options view = {.order = call->order};
    int most_depth = G_MAXINT;
    double percent = 0;
    if (!command_read_number("--depth", depth, 0, &most_depth, error) ||
        !command_read_real("--threshold", threshold, "%", 100, "a percentage from 0 to 100", &percent, error))
        return false;
    const struct model *model = invocation_model(call, error);
    if (!model)
        return false;

    struct call_tree tree = call_tree_make(model, !inverted);
    view.most_depth = most_depth;
    view.least_sample = view.least_share = percent / 100;
    if (!threshold && call->out.format == OUTPUT_TEXT) {
        bool large = MAX(model->node_count, model->timer_count) > SMALL_TREE;
        view.least_share = large && !tree.filtered ? USUAL_SHARE : 0;
        view.least_sample = USUAL_SHARE;
    }
    if (inverted) {
        struct call_tree callers = call_tree_invert(&tree, view.least_share, view.most_depth);
        view_tree(&call->out, &callers, &view);
        call_tree_clear(&callers);
    } else {
        view_tree(&call->out, &tree, &view);
    }
    view_coverage(&call->out, model);
    call_tree_clear(&tree);
    return true;
}

const struct command command_tree = {
    .arguments = "[DIR]",
    .summary = "Show the call tree, merged over ranks",
    .description = "Shows the call tree, merged over ranks and threads, with sampled functions and\n"
                   "lines beneath their timers. --group and --name keep the paths to the chosen\n"
                   "timers and all beneath them; --sort and --limit act on each timer's children.",
    .takes = TAKES_COMMON,
    .options = options,
    .run = print_tree,
};
